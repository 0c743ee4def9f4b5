#include "authoring/rule_json.h"

#include <array>

#include "rulebook/context.h"
#include "text/json.h"
#include "text/strings.h"

namespace checkfail {
namespace {

template <typename Item, typename Convert>
OrderedJson list_of(const std::vector<Item>& items, Convert convert) {
  OrderedJson list = OrderedJson::array();
  for (const Item& item : items) list.push_back(convert(item));
  return list;
}

OrderedJson fix_json(const FixRule& fix) {
  return {{"text", fix.text.sketch()},
          {"when", or_null(fix.when.source())},
          {"command", or_null(fix.command.sketch())},
          {"warning", or_null(fix.warning)},
          {"packages", or_null(fix.package_sketch())},
          {"next", fix.next}};
}

OrderedJson meaning_json(const Meaning& meaning) {
  return {{"role", meaning.role ? OrderedJson(name_of(*meaning.role)) : OrderedJson()},
          {"causes", meaning.causes},
          {"likely", or_null(meaning.likely.source())},
          {"explain", list_of(meaning.explain, [](const Template& sentence) { return sentence.sketch(); })},
          {"decide", or_null(meaning.decide.sketch())}};
}

OrderedJson brief(const CauseRule& cause, const Rulebook& book) {
  return {{"id", cause.id},
          {"title", cause.title.fill(Context(book)).value_or("")},
          {"owner", or_null(cause.owner)},
          {"retry", cause.retry}};
}

OrderedJson brief(const Signature& signature, const Rulebook& /*book*/) {
  return {{"id", signature.id},
          {"role", name_of(signature.usual.role.value_or(Role::origin))},
          {"causes", signature.usual.causes}};
}

OrderedJson brief(const ProbeRule& probe, const Rulebook& /*book*/) {
  return {{"id", probe.id}, {"about", collapse_space(probe.about)}};
}

OrderedJson details(const CauseRule& cause, const Rulebook& book) {
  const auto evidence_json = [](const EvidenceRule& evidence) -> OrderedJson {
    constexpr std::array effects{"supports", "weakens", "rules-out", "confirms", "explains", "indicates", "remarks"};
    return {{"effect", effects.at(static_cast<std::size_t>(evidence.effect))},
            {"when", evidence.when.source()},
            {"text", evidence.text.sketch()}};
  };
  return {{"about", collapse_space(cause.about)},     {"evidence", list_of(cause.evidence, evidence_json)},
          {"decide", or_null(cause.decide.sketch())}, {"probes", cause.probes},
          {"fixes", list_of(cause.fixes, fix_json)},  {"signatures", book.signatures_of(cause.id)}};
}

OrderedJson details(const Signature& signature, const Rulebook& book) {
  const auto log_of = [](const Example& example) { return example.log; };
  const auto case_json = [](const Meaning& special) {
    OrderedJson json{{"when", special.when.source()}};
    json.update(meaning_json(special));
    return json;
  };
  OrderedJson json = meaning_json(signature.usual);
  json.erase("role");
  json.update({{"file", book.files[static_cast<std::size_t>(signature.place.file)].name},
               {"line", signature.place.line},
               {"messages", list_of(signature.messages, [](const Pattern& message) { return message.source(); })},
               {"source", or_null(signature.source ? signature.source->source() : "")},
               {"frame", or_null(signature.frame ? signature.frame->source() : "")},
               {"when", or_null(signature.when.source())},
               {"refines", signature.refines},
               {"follows", signature.follows},
               {"cases", list_of(signature.cases, case_json)},
               {"fixes", list_of(signature.fixes, fix_json)},
               {"matches", list_of(signature.matches, log_of)},
               {"ignores", list_of(signature.ignores, log_of)},
               {"cites", signature.cites}});
  return json;
}

OrderedJson details(const ProbeRule& probe, const Rulebook& book) {
  OrderedJson observes = OrderedJson::object();
  for (const auto& [name, meaning] : probe.observes) observes[name] = meaning;
  return {{"after", probe.after},
          {"makes_context", probe.makes_context},
          {"observes", observes},
          {"decides", book.causes_decided_by(probe.id)}};
}

template <typename Rule>
std::string in_full(const char* kind, const Rule& rule, const Rulebook& book) {
  OrderedJson json{{"schema", 1}, {"kind", kind}};
  json.update(brief(rule, book));
  json.update(details(rule, book));
  return to_printable_text(json);
}

}  // namespace

std::string rule_json(const Rulebook& book, const std::string& id) {
  if (const CauseRule* cause = find_rule(book.causes, id)) return in_full("cause", *cause, book);
  if (const Signature* signature = find_rule(book.signatures, id)) return in_full("signature", *signature, book);
  if (const ProbeRule* probe = find_rule(book.probes, id)) return in_full("probe", *probe, book);
  return "";
}

std::string rule_list_json(const Rulebook& book) {
  const auto in_brief = [&](const auto& rule) { return brief(rule, book); };
  return to_printable_text({{"schema", 1},
                            {"causes", list_of(book.causes, in_brief)},
                            {"probes", list_of(book.probes, in_brief)},
                            {"signatures", list_of(book.signatures, in_brief)},
                            {"notes", book.notes}});
}

}  // namespace checkfail
