#include "rulebook/fix_reader.h"

#include <algorithm>

#include "rulebook/functions.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// A command must be safe to paste whatever the log contains.
void check_command(Fields& fields, const Template& command, const Place& place) {
  static const Pattern installs(R"(\b(?:install|add|uninstall|remove)\b[^&|;]*$)");
  std::string before;
  for (const Template::Part& part : command.parts()) {
    before += part.text;
    if (!part.placeholder || is_trusted(part.placeholder.root())) continue;
    char quote = 0;
    for (const char c : before) {
      if (c == quote) {
        quote = 0;
      } else if (quote == 0 && (c == '"' || c == '\'')) {
        quote = c;
      }
    }
    if (quote != 0)
      fields.problem(place, "a placeholder is inside quotes; checkfail quotes it, so move it out of them");
    if (installs.matches(before))
      fields.problem(
          place, "a package's name or version must not come from the log; take it from lookup(), major() or minor()");
  }
}

void read_package_keys(Fields& fields, FixRule& fix) {
  fix.install = fields.sentence("install");
  fix.upgrade = fields.sentence("upgrade");
  fix.reinstall = fields.sentence("reinstall");
  fix.replaces = fields.sentence("replaces");
  fix.build = fields.sentence("build");
  fix.options = fields.text("options");
  fix.search = fields.flag("search");
  if ((fix.search && fix.upgrade.empty()) || !fix.replaces.empty()) fields.require({"install"});
  if (!fix.build.empty()) fields.require({"reinstall"});
  if (!fix.reinstall.empty() && (!fix.install.empty() || !fix.upgrade.empty()))
    fields.problem(fields.place(), "`reinstall` cannot be combined with `install` or `upgrade`; write two fixes");
}

}  // namespace

FixRule read_fix(Fields& fields) {
  fields.require({"text"});
  FixRule fix{.when = fields.expression("when"),
              .text = fields.sentence("text"),
              .command = fields.sentence("command"),
              .warning = fields.text("warning"),
              .fallback = fields.flag("fallback")};
  for (const Node* entry : fields.entries("sets")) {
    if (!std::all_of(entry->key.begin(), entry->key.end(), is_word))
      fields.problem(entry->key_place, "this is not a valid variable name; use letters, digits and '_'");
    fix.sets.emplace_back(entry->key, fields.template_of(entry->text, entry->place));
  }
  fix.trial = fields.reference("try", Kind::probe);
  if (!fix.trial.empty()) fields.require({"sets"});
  if (!fields.loading().file->trusted) fix.trial.clear();  // LD_PRELOAD or similar would run the repository's code.
  fix.trusted = fields.loading().file->trusted;
  fix.tried = fields.sentence("tried");
  fix.next = fields.flag("next");
  fix.assumes = fields.references("assumes", Kind::precondition);
  read_package_keys(fields, fix);
  if (!fix.sets.empty() && !fix.command.empty())
    fields.problem(fields.place(), "the command is generated from `sets`; remove `command`");
  if (fields.loading().compile_patterns && !fix.command.empty())
    check_command(fields, fix.command, fields.find("command")->place);
  return fix;
}

}  // namespace checkfail
