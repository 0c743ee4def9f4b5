#include "search/memo.h"

#include <array>
#include <atomic>
#include <cstring>
#include <string>
#include <utility>

namespace checkfail {
namespace {

constexpr unsigned sheet_bits = 13;
constexpr std::size_t max_numbers = 256;  // On one sheet.
constexpr unsigned offset_bits = 16;
constexpr std::size_t header_size = 3;  // Before an answer: two numbers for the question and offset, and its length.

// The compiler makes these SSE2 or NEON.
using Bytes [[gnu::vector_size(16)]] = unsigned char;

struct Sheet {
  std::string key;
  std::vector<std::uint32_t> answers;
};

class Sheets {
 public:
  Sheet& open(std::string_view text, Memo::Key kind) {
    // The same text is usually queried several times in a row.
    Latest& latest = kind == Memo::Key::shape ? latest_shape_ : latest_text_;
    if (latest.sheet != nullptr && text == std::string_view(latest.text.data(), latest.size)) return *latest.sheet;
    latest.size = text.copy(latest.text.data(), text.size());
    std::memset(&latest.text[latest.size], 0, sizeof(Bytes));

    constexpr std::uint64_t scatter = 0x9E3779B97F4A7C15;
    std::uint64_t hash = text.size();
    for (std::size_t at = 0; at < text.size(); at += sizeof(Bytes)) {
      Bytes bytes;
      std::memcpy(&bytes, &latest.text[at], sizeof bytes);
      if (kind == Memo::Key::shape) bytes = bytes - '0' < 10 ? '0' : bytes;
      std::memcpy(&key_[at], &bytes, sizeof bytes);
      std::array<std::uint64_t, 2> halves{};
      std::memcpy(halves.data(), &bytes, sizeof bytes);
      hash = ((hash >> 29U) ^ hash ^ halves[0]) * scatter + (halves[1] ^ (halves[1] >> 31U)) * (scatter >> 1U | 1U);
    }
    latest.sheet = &sheet_of(std::string_view(key_.data(), text.size()), hash * scatter, kind);
    return *latest.sheet;
  }

 private:
  // A text seen only once goes in the small `drafts_` table. In `sheets_` it would evict a useful entry and cost a
  // CPU cache miss.
  Sheet& sheet_of(std::string_view key, std::uint64_t hash, Memo::Key kind) {
    // Each kind has its half of the tables, so that neither evicts the other's latest sheet.
    const std::size_t place = (hash >> (64 - sheet_bits) & ~1UL) | (kind == Memo::Key::shape ? 1 : 0);
    const auto tag = static_cast<std::uint16_t>(hash >> 32U);
    Sheet& draft = drafts_[place % drafts_.size()];
    if (draft.key == key) return draft;
    Sheet& sheet = std::exchange(last_tags_[place], tag) == tag ? sheets_[place] : draft;
    if (sheet.key != key) {
      sheet.key = key;
      sheet.answers.clear();
    }
    return sheet;
  }

  using Buffer = std::array<char, Memo::max_text_bytes + sizeof(Bytes)>;

  struct Latest {
    Sheet* sheet = nullptr;
    std::size_t size = 0;
    Buffer text{};
  };

  std::vector<Sheet> sheets_ = std::vector<Sheet>(1UL << sheet_bits);
  std::vector<std::uint16_t> last_tags_ = std::vector<std::uint16_t>(1UL << sheet_bits);
  std::array<Sheet, 64> drafts_;
  Latest latest_text_;
  Latest latest_shape_;
  Buffer key_{};
};

std::array<std::uint32_t, 2> label_of(std::uint64_t question, std::size_t from) {
  const std::uint64_t both = question << offset_bits | from;
  return {static_cast<std::uint32_t>(both), static_cast<std::uint32_t>(both >> 32U)};
}

}  // namespace

std::uint64_t Memo::new_question() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

Memo::Memo(std::string_view text, Key key) {
  thread_local Sheets sheets;
  if (text.size() <= max_text_bytes) answers_ = &sheets.open(text, key).answers;
}

std::optional<Memo::Answer> Memo::recall(std::uint64_t question, std::size_t from) const {
  if (answers_ == nullptr) return std::nullopt;
  const auto label = label_of(question, from);
  for (Answer rest = *answers_; !rest.empty(); rest = rest.subspan(header_size + rest[2])) {
    if (rest[0] == label[0] && rest[1] == label[1]) return rest.subspan(header_size, rest[2]);
  }
  return std::nullopt;
}

void Memo::note(std::uint64_t question, std::size_t from, Answer answer) {
  if (answers_ == nullptr || answers_->size() + header_size + answer.size() > max_numbers) return;
  for (const std::uint32_t half : label_of(question, from)) answers_->push_back(half);
  answers_->push_back(static_cast<std::uint32_t>(answer.size()));
  answers_->insert(answers_->end(), answer.begin(), answer.end());
}

}  // namespace checkfail
