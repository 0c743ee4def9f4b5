#include "search/required_literals.h"

#include <algorithm>
#include <iterator>
#include <string>

#include "text/strings.h"

namespace checkfail {
namespace {

using Choice = std::vector<std::string>;  // One of these must occur. Empty: nothing is required.

constexpr std::size_t max_literal_bytes = 32;  // Longer ones are no rarer, and slower to compile.
constexpr std::size_t max_alternatives = 16;

// What is known of a part of a pattern: `exact` lists all that it can match, where that is a short list.
struct Part {
  Choice exact;
  Choice required;
};

std::size_t shortest(const Choice& choice) {
  std::size_t result = choice.empty() ? 0 : max_literal_bytes;
  for (const std::string& text : choice) result = std::min(result, trim(text).size());
  return result;
}

void keep_better(Choice& best, const Choice& other) {
  // Past a dozen characters a literal is rare enough, and fewer alternatives matter more.
  const auto worth = [](const Choice& choice) {
    constexpr std::size_t rare_enough = 12;
    const auto length = static_cast<long>(shortest(choice));
    return length == 0 ? -1000000L
                       : std::min<long>(length, rare_enough) * 1000 + length - 20 * static_cast<long>(choice.size());
  };
  if (shortest(other) > 0 && worth(other) > worth(best)) best = other;
}

class Reader {
 public:
  explicit Reader(std::string_view pattern) : rest_(pattern) {}

  bool any_case() const { return any_case_; }

  Part alternatives(int depth) {
    Part all = sequence(depth);
    while (take('|')) {
      Part next = sequence(depth);
      merge(all.exact, std::move(next.exact));
      merge(all.required, std::move(next.required));
    }
    return all;
  }

 private:
  static void merge(Choice& into, Choice&& other) {
    if (into.empty() || other.empty()) {
      into.clear();
    } else {
      into.insert(into.end(), std::move_iterator(other.begin()), std::move_iterator(other.end()));
    }
  }

  bool take(char c) {
    if (!rest_.starts_with(c)) return false;
    rest_.remove_prefix(1);
    return true;
  }

  char next() {
    if (rest_.empty()) return 0;
    const char c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void skip_past(std::string_view end) {
    const std::size_t at = rest_.find(end);
    rest_.remove_prefix(at == std::string_view::npos ? rest_.size() : at + end.size());
  }

  // Consumes plain characters in bulk, without a Part for each. Stops before one that a repeat operator follows.
  std::string_view take_plain_words() {
    const auto plain = [](char c) {
      return is_word(c) || c == ' ' || c == ':' || c == '-' || c == ',' || c == '/' || c == '=';
    };
    const auto repeats = [](char c) { return c == '?' || c == '*' || c == '+' || c == '{'; };
    std::size_t count = 0;
    while (count < rest_.size() && plain(rest_[count])) ++count;
    if (count > 0 && count < rest_.size() && repeats(rest_[count])) --count;
    const std::string_view words = rest_.substr(0, count);
    rest_.remove_prefix(words.size());
    return words;
  }

  Part sequence(int depth) {
    Choice best;
    Choice run(1);
    bool whole = true;
    while (!rest_.empty() && rest_.front() != '|' && rest_.front() != ')') {
      if (const std::string_view words = take_plain_words(); !words.empty()) {
        for (std::string& text : run) text += words;
        continue;
      }
      const bool backslash = rest_.starts_with(R"(\\)");
      const std::size_t before = rest_.size();
      const Part part = repeated(atom(depth));
      // JSON doubles a backslash, so a literal may begin or end with one but not span it.
      if (backslash && before - rest_.size() == 2) {
        for (std::string& text : run) text += '\\';
        keep_better(best, run);
        run = {"\\"};
        whole = false;
        continue;
      }
      if (part.exact.size() == 1) {
        for (std::string& text : run) text += part.exact[0];
        continue;
      }
      if (!part.exact.empty() && run.size() * part.exact.size() <= max_alternatives) {
        keep_better(best, run);
        Choice product;
        product.reserve(run.size() * part.exact.size());
        for (const std::string& head : run) {
          for (const std::string& tail : part.exact) {
            std::string& text = product.emplace_back();
            text.reserve(head.size() + tail.size());
            text.append(head).append(tail);
          }
        }
        run = std::move(product);
        continue;
      }
      whole = false;
      keep_better(best, run);
      keep_better(best, part.required);
      if (part.exact.empty()) {
        run.assign(1, "");
      } else {
        run = part.exact;
      }
    }
    keep_better(best, run);
    if (!whole) run.clear();
    return {std::move(run), std::move(best)};
  }

  Part repeated(Part part) {
    const bool counted_repeat = rest_.size() > 1 && rest_[0] == '{' && is_digit(rest_[1]);
    if (take('?')) {
      if (!part.exact.empty()) part.exact.emplace_back();
      part.required.clear();
    } else if (take('*') || take('+') || counted_repeat) {
      const bool optional = counted_repeat ? rest_[1] == '0' : *(rest_.data() - 1) == '*';
      if (counted_repeat) skip_past("}");
      part.exact.clear();
      if (optional) part.required.clear();
    } else {
      return part;
    }
    take('?');
    return part;
  }

  static Part character(char c) {
    if (contains("\"'<>&\\`", std::string_view(&c, 1)) || static_cast<unsigned char>(c) < ' ') return {};
    return {{std::string(1, c)}, {}};
  }

  Part atom(int depth) {
    const char c = next();
    if (c == '(') return group(depth + 1);
    if (c == '[') return character_class();
    if (c == '\\') return escape();
    if (c == '.') return {};
    if (c == '^' || c == '$') return {{""}, {}};
    return character(c);
  }

  Part escape() {
    const char c = next();
    if (!is_letter(c) && !is_digit(c)) return character(c);
    if (c == 'b') return {{""}, {}};
    if (c == 'Q') {
      skip_past("\\E");
    } else if ((c == 'x' || c == 'p' || c == 'P') && rest_.starts_with('{')) {
      skip_past("}");
    } else if (c == 'x' || c == 'p' || c == 'P') {
      rest_.remove_prefix(std::min<std::size_t>(rest_.size(), c == 'x' ? 2 : 1));
    }
    while (is_digit(c) && !rest_.empty() && is_digit(rest_.front())) next();
    return {};
  }

  // A class of a few plain characters, such as [Ee], is as good as alternatives.
  Part character_class() {
    bool plain = !take('^');
    Choice members;
    for (bool first = true; !rest_.empty() && (first || !take(']')); first = false) {
      if (rest_.starts_with("[:")) {
        skip_past(":]");
        plain = false;
        continue;
      }
      const char c = next();
      if (c == '\\') next();
      plain = plain && (is_word(c) || c == ' ');
      members.emplace_back(1, c);
    }
    return plain && members.size() <= 2 ? Part{members, {}} : Part{};
  }

  Part group(int depth) {
    constexpr int deepest = 100;
    if (depth > deepest) {
      rest_ = {};
      return {};
    }
    if (rest_.starts_with("?P<") || rest_.starts_with("?<")) {
      skip_past(">");
    } else if (take('?')) {
      while (!rest_.empty() && !take(':')) {
        const char flag = next();
        any_case_ = any_case_ || flag == 'i';
        if (flag == ')') return {{""}, {}};
      }
    }
    Part inside = alternatives(depth);
    take(')');
    return inside;
  }

  std::string_view rest_;
  bool any_case_ = false;
};

}  // namespace

std::vector<Literal> required_literals(std::string_view pattern) {
  Reader reader(pattern);
  const Choice choice = reader.alternatives(0).required;
  std::vector<Literal> literals;
  literals.reserve(choice.size());
  for (const std::string& text : choice) {
    const std::string_view kept = trim(trim(text).substr(0, max_literal_bytes));
    Literal literal{reader.any_case() ? lowered(kept) : std::string(kept), reader.any_case()};
    if (std::find(literals.begin(), literals.end(), literal) == literals.end()) literals.push_back(std::move(literal));
  }
  return literals;
}

}  // namespace checkfail
