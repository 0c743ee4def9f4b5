#include "input/scanner.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>
#include <vector>

#include "input/terminal_codes.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t npos = std::string_view::npos;
constexpr std::size_t long_line_overlap = 1024;
constexpr std::size_t max_look_back = 64UL << 10U;

std::int64_t count_newlines_anywhere(std::string_view text) {
  return static_cast<std::int64_t>(count_bytes<224>(text, [](char c) { return c == '\n'; }));
}

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] std::int64_t count_newlines_by_avx2(std::string_view text) {
  return count_newlines_anywhere(text);
}
#endif

std::int64_t count_newlines(std::string_view text) {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) return count_newlines_by_avx2(text);
#endif
  return count_newlines_anywhere(text);
}

// The start of the line that is `lines` above the one that holds `offset`, but not before `floor`.
std::size_t look_back(std::string_view block, std::size_t floor, std::size_t offset, int lines) {
  std::size_t start = offset + 1;
  for (int above = 0; above <= lines && start > floor; ++above) {
    const std::size_t newline = start < floor + 2 ? npos : block.substr(floor, start - 1 - floor).rfind('\n');
    const std::size_t earlier = newline == npos ? floor : floor + newline + 1;
    if (above > 0 && offset - earlier > max_look_back) break;
    start = earlier;
  }
  return start;
}

class Scanner {
 public:
  Scanner(Reading reading, const ScanHooks& hooks) : reading_(reading), hooks_(hooks) {}

  ScanSummary run(Source& text) {
    // Not cleared: a small log touches only its first pages.
    const auto owner = std::make_unique_for_overwrite<std::array<char, scan_block_size>>();
    auto& buffer = *owner;
    std::size_t held = 0;
    for (bool first = true, ended = false; !ended; first = false) {
      const std::size_t fresh = held;
      while (held < buffer.size() && !ended) {
        const std::size_t count = text.read(buffer.data() + held, buffer.size() - held);
        held += count;
        ended = count == 0;
      }
      if (hooks_.progress) hooks_.progress(held - fresh);
      if (first && ended && reading_ == Reading::automatic) reading_ = Reading::every_line;

      const auto [end, resume] = ended ? Cut{held, held} : cut(std::string_view(buffer.data(), held));
      const std::string unread(buffer.data() + resume, held - resume);
      const std::string_view block(buffer.data(), strip_terminal_codes(buffer.data(), end));
      const std::string_view kept = block.substr(scan_block(block, ended));
      if (ended) summary_.ends_mid_line = !block.empty() && block.back() != '\n';

      // Lines that were not passed on are kept, so that a trigger early in the next block has its window.
      std::memmove(buffer.data(), kept.data(), kept.size());
      held = kept.size() + unread.copy(buffer.data() + kept.size(), npos);
    }
    summary_.lines = number_ - (summary_.ends_mid_line ? 0 : 1);
    return summary_;
  }

 private:
  struct Cut {
    std::size_t end;     // This block ends here,
    std::size_t resume;  // and the next begins here.
  };

  static Cut cut(std::string_view full) {
    const std::size_t half = full.size() / 2;
    for (const std::string_view line_end : {"\n", "\r", "\\n"}) {
      const std::size_t at = full.substr(half).rfind(line_end);
      if (at != npos) return {half + at + line_end.size(), half + at + line_end.size()};
    }
    // An over-long line. The overlap keeps a trigger at the cut whole.
    const std::size_t newline = full.rfind('\n');
    if (newline != npos && newline > max_look_back) return {newline + 1, newline + 1};
    return {full.size(), full.size() - long_line_overlap};
  }

  struct Wakings {
    std::vector<Trigger> triggers;    // By offset.
    std::vector<std::size_t> starts;  // Where reading must begin for each, and all after it.
  };

  Wakings wakings_in(std::string_view block, std::size_t from, bool last) const {
    std::vector<Trigger> triggers = hooks_.find_triggers(block.substr(from));
    for (Trigger& trigger : triggers) trigger.offset += from;
    if (last) triggers.push_back({block.size() - 1, true});
    // A window reaches back over earlier triggers, so the starts must be made monotonic too.
    std::vector<std::size_t> starts;
    starts.reserve(triggers.size());
    std::sort(triggers.begin(), triggers.end(), [](const Trigger& a, const Trigger& b) { return a.offset < b.offset; });
    for (std::size_t i = 0, floor = from; i < triggers.size(); ++i) {
      // Avoid rescanning the same bytes: one line may contain thousands of triggers.
      const auto [offset, window] = triggers[i];
      const std::size_t previous = i > 0 ? triggers[i - 1].offset : from;
      starts.push_back(window ? look_back(block, floor, offset, trigger_window)
                              : look_back(block, previous, offset, 0));
      if (window) floor = offset;
    }
    for (std::size_t i = starts.size(); i-- > 1;) starts[i - 1] = std::min(starts[i - 1], starts[i]);

    return {std::move(triggers), std::move(starts)};
  }

  // Returns the offset of the lines that are left for the next block.
  std::size_t scan_block(std::string_view block, bool last) {
    if (summary_.blank) summary_.blank = trim(block).empty();
    std::size_t at = 0;
    const auto pass_line = [&] {
      const std::size_t end = std::min(block.find('\n', at), block.size());
      hooks_.line(block.substr(at, end - at), number_);
      lines_owed_ = std::max(0, lines_owed_ - 1);
      if (end < block.size()) ++number_;
      at = end + 1;
    };
    // In a flood of errors the receiver needs every line, so there is no need to search for triggers.
    while (at < block.size() && (reading_ == Reading::every_line || hooks_.awake())) {
      pass_line();
      lines_owed_ = trigger_window;  // The line may have contained a trigger.
    }
    if (at >= block.size()) return block.size();

    const auto [triggers, starts] = wakings_in(block, at, last);
    std::size_t next = 0;
    while (at < block.size()) {
      if (lines_owed_ == 0 && !hooks_.awake()) {
        const bool none = next == triggers.size();
        std::size_t start = none ? look_back(block, at, block.size() - 1, trigger_window) : std::max(at, starts[next]);
        if (none && (block.back() != '\n' || block.size() - start > max_look_back)) start = block.size();
        number_ += count_newlines(block.substr(at, start - at));
        at = start;
        if (none) break;
      }
      pass_line();
      for (; next < triggers.size() && triggers[next].offset < at; ++next) {
        if (triggers[next].window) lines_owed_ = trigger_window;
      }
    }
    return std::min(at, block.size());
  }

  Reading reading_;
  const ScanHooks& hooks_;
  ScanSummary summary_;
  std::int64_t number_ = 1;
  int lines_owed_ = 0;
};

}  // namespace

ScanSummary scan(Source& text, Reading reading, const ScanHooks& hooks) {
  return Scanner(reading, hooks).run(text);
}

}  // namespace checkfail
