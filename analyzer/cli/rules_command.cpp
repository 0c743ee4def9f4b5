#include <fmt/format.h>

#include <algorithm>

#include "authoring/draft.h"
#include "authoring/rule_json.h"
#include "authoring/verify.h"
#include "cli/commands.h"
#include "report/console.h"
#include "rulebook/context.h"
#include "rulebook/loader.h"
#include "text/strings.h"

namespace checkfail {
namespace {

int list_rules(const Rulebook& book, OutputFormat format) {
  if (format == OutputFormat::json) {
    print(rule_list_json(book));
    return 0;
  }
  constexpr std::size_t id_column = 11;
  constexpr std::size_t text_column = 48;
  Page page(output_terminal());
  const auto row = [&](std::string_view kind, const std::string& id, std::string_view text) {
    page.put(kind, Ink::dim).pad_to(id_column).put(id, Ink::bold).pad_to(text_column).put(text).end_line();
  };
  for (const CauseRule& cause : book.causes) row("cause", cause.id, cause.title.fill(Context(book)).value_or(""));
  for (const ProbeRule& probe : book.probes)
    row("probe", probe.id, collapse_space(probe.about.substr(0, probe.about.find(". "))));
  for (const Signature& signature : book.signatures) {
    const std::string role(name_of(signature.usual.role.value_or(Role::origin)));
    row("signature", signature.id,
        signature.usual.causes.empty() ? role : role + ": " + join(signature.usual.causes, ", "));
  }
  print(page.text());
  for (const std::string& note : book.notes) print_error("checkfail: " + note + "\n");
  return 0;
}

// Errors in rules send their author here for ids, so the built-in ones are listed even if the others do not load.
int list_rules(const Options& options) {
  Rulebook book;
  try {
    book = open_rulebook(options.rule_folders);
  } catch (const Error& error) {
    std::vector<Problem> problems;
    list_rules(load_rules(built_in_rule_files(), problems), options.format);
    throw Error(std::string("only the built-in rules are listed: ") + error.what());
  }
  return list_rules(book, options.format);
}

int check_rules(const std::vector<std::string>& folders) {
  Verification result;
  RuleFiles all = all_rule_files(folders);
  if (!all.refusal.empty()) throw Error(all.refusal);
  const Rulebook book = load_rules(std::move(all.files), result.problems, true);
  if (result.problems.empty()) result = verify_rules(book);
  for (const std::vector<Problem>& problems : {book.warnings, result.problems}) {
    for (const Problem& problem : problems)
      print_error(describe(problem, book.files) + "\n" + point_at(problem, book.files));
  }
  const auto count = [](const auto& list, std::string_view noun) {
    return counted(static_cast<std::int64_t>(list.size()), noun);
  };
  if (!result.problems.empty()) throw Error(count(result.problems, "problem") + " in the rules");
  print(fmt::format("ok: {}, {}, {}, {}\n", count(book.signatures, "signature"), count(book.causes, "cause"),
                    count(book.facts, "fact pattern"), counted(result.examples, "example")));
  return 0;
}

int draft_rules(const std::vector<std::string>& logs, const Rulebook& book) {
  if (logs.empty())
    throw Error("pass `checkfail rules draft` the logs that contain the error, or - for standard input");
  const draft::Draft result =
      draft::draft_signatures(triage::read_reports(logs, book, {.detail = triage::Detail::sample}), book);
  if (result.toml.empty())
    throw Error("there is nothing to draft: " +
                (result.notes.empty() ? "no report was found" : join(result.notes, "; ")));
  for (const std::string& note : result.notes) print_error("checkfail: left out " + note + "\n");
  print(result.toml);
  return 0;
}

}  // namespace

int rules_command(const Options& options, const std::vector<std::string>& operands) {
  if (operands == std::vector<std::string>{"list"}) return list_rules(options);
  if (!operands.empty() && operands[0] == "draft")
    return draft_rules({operands.begin() + 1, operands.end()}, open_rulebook(options.rule_folders));
  if (operands.empty() || operands[0] != "check")
    throw Error("use `checkfail rules list`, `checkfail rules check [DIR]` or `checkfail rules draft LOG...`");
  std::vector<std::string> folders = options.rule_folders;
  folders.insert(folders.end(), operands.begin() + 1, operands.end());
  return check_rules(folders);
}

}  // namespace checkfail
