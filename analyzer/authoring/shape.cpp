#include "authoring/shape.h"

#include <algorithm>
#include <map>

#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::draft {
namespace {

constexpr std::size_t max_message_bytes = 200;  // What follows is usually advice, which changes between releases.

// Each alternative is one piece. A list of numbers is one too, since its length varies.
const Pattern& piece_pattern() {
  static const Pattern piece(
      R"re(^(?:(?P<hidden>\[(?:token|secret|address|private key)\])|)re"
      R"re((?P<path>(?:[A-Za-z]:|\w+:/|[\w.~+-]*)(?:[/\\]+[\w.~+@=%-]*[\w~+-])+/?)|)re"
      R"re((?P<address>0x[0-9a-fA-F]+\b|[0-9a-f]{8}-[0-9a-f-]{27}\b|[0-9a-f]{12,}\b)|)re"
      R"re((?P<size>\d[\d.]* ?(?:[KMGT]i?B|bytes)\b)|(?P<numbers>-?\d+(?:(?:[:x]|, ?)-?\d+)+)|)re"
      R"re((?P<number>-?\d+(?:\.\d+)*(?:e[+-]?\d+)?)|)re"
      R"re((?P<word>[A-Za-z_](?:[\w.-]*\w)?)|[\x80-\xff]+|.))re");
  return piece;
}

bool is_quote(std::string_view text) {
  return text == "'" || text == "\"" || text == "`";
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (contains(R"(\.+*?()|[]{}^$)", {&c, 1})) result += '\\';
    result += c;
  }
  return result;
}

Shape::Shape(std::string_view message, std::string_view unredacted) {
  // "read/write" and "N/A" are words, not paths.
  static const Pattern two_words("^[A-Za-z]+/[A-Za-z]+$");
  for (std::size_t at = 0; at < std::min(message.size(), max_message_bytes);) {
    const Match match = piece_pattern().find(message.substr(at));
    const std::string text(match[0]);
    at += text.size();
    Kind kind = Kind::fixed;
    if (!match.named("word").empty() && !pieces_.empty() && is_quote(pieces_.back().text) &&
        is_quote(message.substr(at, 1)))
      kind = Kind::quoted;
    if (!match.named("number").empty()) kind = Kind::number;
    if (!match.named("numbers").empty()) kind = Kind::numbers;
    if (!match.named("size").empty()) kind = Kind::size;
    if (!match.named("address").empty()) kind = Kind::address;
    if (!match.named("path").empty() && !two_words.matches(text)) kind = Kind::path;
    const bool changed = kind != Kind::path && !contains(unredacted, text);
    if (!match.named("hidden").empty() || changed) kind = Kind::hidden;
    pieces_.push_back({kind, text});
  }
}

bool Shape::absorb(const Shape& other) {
  if (other.pieces_.size() != pieces_.size()) return false;
  static const Pattern word(R"(^[\w.~/\\-]+$)");
  static const Pattern plain_word("^[A-Za-z]+$");
  std::vector<Piece> wider = pieces_;
  std::size_t same_words = 0;
  std::size_t names = 0;
  for (std::size_t i = 0; i < wider.size(); ++i) {
    Piece& own = wider[i];
    const Piece& theirs = other.pieces_[i];
    const bool is_text = own.kind == Kind::fixed || own.kind == Kind::quoted;
    if (own.kind == theirs.kind && (!is_text || own.text == theirs.text)) {
      same_words += own.kind == Kind::fixed && is_letter(own.text[0]) ? 1 : 0;
      continue;
    }
    const auto counts = [](const Piece& piece) { return piece.kind == Kind::number || piece.kind == Kind::numbers; };
    if (counts(own) && counts(theirs)) {
      own.kind = Kind::numbers;
      continue;
    }
    // A different ordinary word ("no index", "no rows") means a different error. A different name does not.
    const auto is_name = [&](const Piece& piece) {
      return piece.kind == Kind::name ||
             (word.matches(piece.text) && (piece.kind != Kind::fixed || !plain_word.matches(piece.text)));
    };
    if (i == 0 || !(is_name(own) || is_name(theirs)) || !word.matches(own.text) || !word.matches(theirs.text))
      return false;
    own.kind = Kind::name;
    ++names;
  }
  if (names * 3 > same_words) return false;
  pieces_ = std::move(wider);
  return true;
}

std::string Shape::pattern() const {
  static const std::map<Kind, std::pair<std::string, std::string>> gaps{
      {Kind::number, {"number", R"([\d.e+-]+)"}}, {Kind::numbers, {"numbers", R"([\d,:x -]+?)"}},
      {Kind::size, {"size", R"([\d.]+ ?\w+)"}},   {Kind::address, {"address", R"([\w-]+)"}},
      {Kind::path, {"path", R"(\S+?)"}},          {Kind::name, {"name", R"(\S+?)"}},
  };
  std::map<Kind, int> used;
  std::string result;
  for (const auto& [kind, text] : pieces_) {
    const bool last = &text == &pieces_.back().text;
    if (kind == Kind::fixed || kind == Kind::quoted) {
      result += escaped(text) + (last && is_word(text.back()) ? R"(\b)" : "");
    } else if (kind == Kind::hidden) {
      result += result.ends_with(".+?") ? "" : ".+?";
    } else {
      auto [name, expression] = gaps.at(kind);
      if (last && expression.ends_with("+?")) expression.pop_back();
      if (++used[kind] > 1) name += std::to_string(used[kind]);
      result.append("(?P<").append(name).append(">").append(expression).append(")");
    }
  }
  return result;
}

std::vector<std::string> Shape::words() const {
  std::vector<std::string> result;
  for (const auto& [kind, text] : pieces_) {
    if ((kind == Kind::fixed || kind == Kind::quoted) && (is_word(text[0]) || width_of(text) < text.size()))
      result.push_back(text);
  }
  return result;
}

}  // namespace checkfail::draft
