#include "diagnose/advice.h"

#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {

std::vector<std::string> advice_in(const Event& event, const Rulebook& book) {
  constexpr std::size_t max_sentences = 2;
  constexpr std::size_t max_sentence_bytes = 300;
  // A sentence goes on over a line break unless a capital follows, since messages are often wrapped.
  static const Pattern sentence_end(R"(([.!?]) +([A-Z`])|()\n\s*([A-Z]))");
  const std::string sentences = sentence_end.replace_all(event.message, "\\1\\3\f\\2\\4");
  std::vector<std::string> advice;
  for (std::string_view part : split(sentences, '\f')) {
    if (!event.exception_type.empty() && part.starts_with(event.exception_type + ": "))
      part.remove_prefix(event.exception_type.size() + 2);
    const std::string sentence = collapse_space(part);
    if (advice.size() < max_sentences && book.is_line(LineKind::advice, sentence))
      advice.push_back(clip(sentence, max_sentence_bytes));
  }
  return advice;
}

}  // namespace checkfail
