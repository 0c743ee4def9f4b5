#include "diagnose/quotations.h"

#include "text/strings.h"

namespace checkfail {
namespace {

// A quotation may leave out the start of an exception's text, and add words around a check's expression.
bool repeats_words(const Event& later, const Event& quotation) {
  if (!quotation.expression.empty() && quotation.expression == later.expression) return true;
  std::string words = collapse_space(first_line(quotation));
  const std::string& type = quotation.exception_type;
  if (!type.empty() && type == later.exception_type && words.starts_with(type + ": ")) words.erase(0, type.size() + 2);
  return contains(collapse_space(later.message), words);
}

// A record's own words can name a cause that the exception does not.
bool says_more(const Judgement& record, const Judgement& exception) {
  if (record.causes.empty() || record.signature == exception.signature) return false;
  return exception.causes.empty() || (record.specific() && record.causes != exception.causes);
}

// Programs log an exception's message and raise it again. The traceback then says where it was raised.
EventIndex raised_after_logging(const Claims& claims, std::size_t logged) {
  constexpr std::size_t min_words_bytes = 16;
  const Event& record = claims.event(logged);
  const std::string text = collapse_space(record.message);
  return claims.earliest([&](std::size_t i) {
    const Event& event = claims.event(i);
    if (i <= logged || claims[i] != Claim::failure || event.exception_type.empty() || event.frames.empty())
      return false;
    if (event.file != record.file || event.rank != record.rank || !is_near(record, event)) return false;
    std::string words = collapse_space(first_line(event));
    words.erase(0, event.exception_type.size() + 2);
    return words.size() >= min_words_bytes && contains(text, words) &&
           !says_more(claims.judgement(logged), claims.judgement(i));
  });
}

}  // namespace

std::optional<Choice> original_of(const Claims& claims, std::size_t quotation) {
  const Judgement& quoted = claims.judgement(quotation);
  const Event& first = *quoted.event;
  if (first.kind == EventKind::error && first.frames.empty()) {
    if (const EventIndex raised = raised_after_logging(claims, quotation))
      return Choice{*raised, "the program logged this exception, and then raised it"};
  }
  if (!may_be_quotation(first)) return std::nullopt;
  const EventIndex original = claims.earliest([&](std::size_t i) {
    const Event& event = claims.event(i);
    if (i <= quotation || claims[i] == Claim::none || event.file != first.file) return false;
    if (event.frames.empty() && event.severity == Severity::none) return false;  // It adds nothing.
    if (quoted.specific() ? claims.judgement(i).signature != quoted.signature : !repeats_words(event, first))
      return false;
    if (first.in_prose || event.passage != first.passage) return true;
    // Within one paste, a program may just have printed two similar errors.
    const bool same_words =
        first.kind == EventKind::exception || contains(collapse_space(event.message), quoted.matched);
    return same_words && !event.frames.empty();
  });
  if (!original) return std::nullopt;
  return Choice{*original, "the earlier line only quotes this error"};
}

std::optional<Choice> completion_of(const Claims& claims, std::size_t quotation, const std::set<std::size_t>& visited) {
  const Judgement& quoted = claims.judgement(quotation);
  const Event& first = *quoted.event;
  if (!may_be_quotation(first) || quoted.likely) return std::nullopt;
  const EventIndex whole = claims.earliest([&](std::size_t i) {
    const Judgement& other = claims.judgement(i);
    if (i <= quotation || visited.contains(i) || claims[i] > Claim::symptom) return false;
    if (!other.specific() || other.signature == quoted.signature) return false;  // It adds nothing about the cause.
    return other.event->file == first.file && other.event->rank == first.rank && repeats_words(*other.event, first);
  });
  if (!whole) return std::nullopt;
  return Choice{*whole, "the earlier line quotes only the start of this error"};
}

}  // namespace checkfail
