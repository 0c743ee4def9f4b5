#include <fmt/format.h>

#include <array>
#include <set>

#include "authoring/rule_json.h"
#include "cli/commands.h"
#include "report/console.h"
#include "report/wording.h"
#include "rulebook/context.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t margin = 12;

Page& row(Page& page, std::string_view name) {
  return page.put(name, Ink::bold).pad_to(margin);
}

void put_list(Page& page, std::string_view name, const std::vector<std::string>& items) {
  if (!items.empty()) row(page, name).paragraph(join(items, ", "));
}

void put_fixes(Page& page, const std::vector<FixRule>& fixes) {
  for (const FixRule& fix : fixes) {
    row(page.gap(), fix.next ? "next" : "fix").paragraph(fix.text.sketch());
    if (fix.when) page.pad_to(margin).paragraph("when " + fix.when.source(), Ink::dim);
    if (!fix.warning.empty()) page.pad_to(margin).put("warning: ", Ink::yellow).paragraph(fix.warning);
    for (const auto& [name, value] : fix.sets)
      page.pad_to(margin + 2).put(name + "=" + value.sketch(), Ink::cyan).end_line();
    if (fix.changes_packages()) page.pad_to(margin + 2).put(fix.package_sketch(), Ink::cyan).end_line();
    if (!fix.command.empty()) page.pad_to(margin + 2).put(fix.command.sketch(), Ink::cyan).end_line();
  }
}

void put_cause(Page& page, const CauseRule& cause, const Rulebook& book) {
  row(page, "cause")
      .put(cause.id)
      .end_line()
      .pad_to(margin)
      .paragraph(cause.title.fill(Context(book)).value_or(""), Ink::bold);
  page.gap().paragraph(cause.about).gap();
  if (!cause.owner.empty()) row(page, "owner").paragraph(ownership_of({.owner = cause.owner, .retry = cause.retry}));
  constexpr std::array effects{"for", "against", "rules out", "confirms", "explains", "indicates", "remark"};
  for (const EvidenceRule& evidence : cause.evidence)
    row(page, effects.at(static_cast<std::size_t>(evidence.effect))).paragraph(evidence.text.sketch());
  if (!cause.decide.empty()) row(page, "to be sure").paragraph(cause.decide.sketch());
  put_list(page, "probes", cause.probes);
  for (const EvidenceRule& evidence : cause.evidence) put_fixes(page, evidence.fixes);
  put_fixes(page, cause.fixes);
  put_list(page.gap(), "signatures", book.signatures_of(cause.id));
}

void put_meaning(Page& page, const Meaning& meaning) {
  if (meaning.role) row(page, "role").put(name_of(*meaning.role)).end_line();
  put_list(page, "causes", meaning.causes);
  if (meaning.likely) row(page, "likely").paragraph(meaning.likely.source());
  for (const Template& sentence : meaning.explain) row(page, "means").paragraph(sentence.sketch());
  if (!meaning.decide.empty()) row(page, "to be sure").paragraph(meaning.decide.sketch());
}

void put_signature(Page& page, const Signature& signature, const Rulebook& book) {
  const std::string& file = book.files[static_cast<std::size_t>(signature.place.file)].name;
  row(page, "signature")
      .put(signature.id + "  ")
      .put(fmt::format("{}:{}", file, signature.place.line), Ink::dim)
      .end_line()
      .gap();
  for (const Pattern& message : signature.messages) row(page, "message").put(message.source()).end_line();
  if (signature.source) row(page, "source").put(signature.source->source()).end_line();
  if (signature.frame) row(page, "frame").put(signature.frame->source()).end_line();
  if (signature.when) row(page, "when").paragraph(signature.when.source());
  if (!signature.owner.empty()) row(page, "owner").paragraph(signature.owner);
  if (signature.retry) row(page, "retry").paragraph(*signature.retry ? "can help" : "will not help");
  put_list(page, "refines", signature.refines);
  put_list(page, "follows", signature.follows);
  put_meaning(page, signature.usual);
  for (const Meaning& special : signature.cases) {
    row(page.gap(), "case").paragraph(special.when.source());
    put_meaning(page, special);
  }
  put_fixes(page, signature.fixes);
  page.gap();
  for (const Example& example : signature.matches) row(page, "matches").paragraph(example.log);
  for (const Example& example : signature.ignores) row(page, "ignores").paragraph(example.log);
  for (const std::string& source : signature.cites) row(page, "cites").paragraph(source);
}

void put_probe(Page& page, const ProbeRule& probe, const Rulebook& book) {
  row(page, "probe").put(probe.id).end_line().gap().paragraph(probe.about).gap();
  put_list(page, "after", probe.after);
  if (probe.makes_context) row(page, "context").paragraph("It creates a CUDA context, so --passive skips it.");
  for (const auto& [name, meaning] : probe.observes)
    row(page, "observes").paragraph(std::string(name).append(": ").append(meaning));
  put_list(page, "decides", book.causes_decided_by(probe.id));
}

// Those that the page uses, and those that they use in turn.
void put_conditions(Page& page, const Rulebook& book) {
  std::set<std::string> shown;
  for (std::size_t before = 1; before != shown.size();) {
    before = shown.size();
    for (const auto& [id, text] : book.conditions) {
      if (contains(page.text(), fmt::format("is(\"{}\")", id)) && shown.insert(id).second)
        row(page.gap(), "condition").paragraph(fmt::format("{}: {}", id, text));
    }
  }
}

}  // namespace

int explain_command(const Options& options, const std::vector<std::string>& operands) {
  if (operands.size() != 1) throw Error("`checkfail explain` takes one id; `checkfail rules list` shows them all");
  const Rulebook book = open_rulebook(options.rule_folders);
  const std::string& id = operands[0];
  Page page(output_terminal());
  if (const CauseRule* cause = find_rule(book.causes, id)) put_cause(page, *cause, book);
  if (const Signature* signature = find_rule(book.signatures, id)) put_signature(page, *signature, book);
  if (const ProbeRule* probe = find_rule(book.probes, id)) put_probe(page, *probe, book);
  if (page.text().empty()) {
    std::vector<std::string> ids = ids_of(book.causes);
    for (const auto& more : {ids_of(book.probes), ids_of(book.signatures)})
      ids.insert(ids.end(), more.begin(), more.end());
    const std::string hint = suggestion(id, ids);
    throw Error(fmt::format("no cause, signature or probe is called '{}'{}", id,
                            hint.empty() ? "; `checkfail rules list` shows them all" : hint));
  }
  if (options.format != OutputFormat::json) put_conditions(page, book);
  print(options.format == OutputFormat::json ? rule_json(book, id) : page.text());
  return 0;
}

}  // namespace checkfail
