#include "rulebook/loader.h"

#include <algorithm>
#include <span>

#include "rulebook/fields.h"
#include "rulebook/fix_reader.h"
#include "rulebook/quantities.h"
#include "rulebook/references.h"
#include "search/required_literals.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// A pattern that is tried on every line needs a literal to prefilter by, or large logs would be slow to scan.
Pattern triggered_pattern(Fields& fields, const Node& node) {
  constexpr std::size_t shortest_trigger = 3;
  Pattern pattern = fields.pattern_of(node);
  if (!fields.loading().compile_patterns || !pattern.error().empty()) return pattern;
  const std::vector<Literal> literals = required_literals(pattern.source());
  bool usable = !literals.empty();
  for (const Literal& literal : literals) {
    const std::string word = lowered(literal.text);
    usable = usable && word.size() >= shortest_trigger && word != "error" && word != "nan" && word != "failed" &&
             word != "loss" && word != "rank";
  }
  if (!usable) {
    fields.problem(node.place,
                   "this pattern has no fixed text that is rare enough to search for; add some to each alternative, "
                   "or set events_only in a signature");
  }
  return pattern;
}

std::vector<Example> read_examples(Fields& fields, std::string_view key) {
  std::vector<Example> examples;
  for (const Node* node : fields.list(key)) {
    Example example{.place = node->place};
    if (node->type == Node::Type::table) {
      Fields::of(*node, fields.loading(), [&](Fields& inner) {
        inner.require({"log"});
        example.log = inner.text("log");
        example.cause = inner.reference("cause", Kind::cause);
        if (inner.find("likely") != nullptr) example.likely = inner.flag("likely");
      });
    } else {
      example.log = fields.text_of(*node);
    }
    examples.push_back(std::move(example));
  }
  return examples;
}

Meaning read_meaning(Fields& fields) {
  Meaning meaning;
  if (const auto role = fields.choice("role", {"origin", "consequence", "clue", "harmless"}))
    meaning.role = static_cast<Role>(*role);
  meaning.causes = fields.references("causes", Kind::cause);
  meaning.likely = fields.expression("likely");
  for (const Node* node : fields.list("explain"))
    meaning.explain.push_back(fields.template_of(fields.text_of(*node), node->place));
  meaning.decide = fields.sentence("decide");
  return meaning;
}

std::string read_owner(Fields& fields) {
  const std::vector<std::string> owners{"program", "environment", "hardware", "scheduler"};
  const auto owner = fields.choice("owner", owners);
  return owner ? owners[*owner] : "";
}

Signature read_signature(Fields& fields) {
  Signature rule{.id = fields.id("id"), .place = fields.place()};
  rule.framework = fields.reference("framework", Kind::framework);
  rule.source = fields.pattern("source");
  rule.frame = fields.pattern("frame");
  rule.when = fields.expression("when");
  const std::vector<const Node*> messages = fields.list("message");
  rule.events_only = fields.flag("events_only") || rule.source || rule.frame || messages.empty();
  for (const Node* node : messages)
    rule.messages.push_back(rule.events_only ? fields.pattern_of(*node) : triggered_pattern(fields, *node));
  if (messages.empty() && !rule.source && !rule.frame && !rule.when)
    fields.problem(rule.place, "this signature would match everything; give it a message, source, frame or when");
  rule.generic = fields.flag("generic");
  rule.stands_alone = fields.flag("stands_alone");
  rule.restart = fields.flag("restart");
  if (const auto tally = fields.choice("tally", {"timeout", "group-work", "world-work", "death", "member"}))
    rule.tally = static_cast<Tally>(*tally);
  rule.owner = read_owner(fields);
  if (fields.find("retry") != nullptr) rule.retry = fields.flag("retry");
  rule.refines = fields.references("refines", Kind::signature, true);
  rule.follows = fields.references("follows", Kind::cause, true);
  rule.summary = fields.sentence("summary");
  rule.usual = read_meaning(fields);
  fields.tables("case", [&](Fields& inner) {
    inner.require({"when"});
    rule.cases.push_back(read_meaning(inner));
    rule.cases.back().when = inner.expression("when");
  });
  fields.tables("fix", [&](Fields& inner) {
    rule.fixes.push_back(read_fix(inner));
    rule.fixes.back().cause = inner.reference("cause", Kind::cause);
  });
  const Role role = rule.usual.role.value_or(Role::origin);
  if ((role == Role::origin && rule.cases.empty()) || rule.stands_alone) fields.require({"causes"});
  if (role == Role::harmless) fields.require({"explain"});
  rule.cites = fields.texts("cites");
  rule.matches = read_examples(fields, "matches");
  rule.ignores = read_examples(fields, "ignores");
  return rule;
}

CauseRule read_cause(Fields& fields) {
  fields.require({"title", "about"});
  CauseRule rule{.id = fields.id("id"),
                 .place = fields.place(),
                 .title = fields.sentence("title"),
                 .about = fields.text("about"),
                 .owner = read_owner(fields),
                 .retry = fields.flag("retry"),
                 .external = fields.flag("external"),
                 .decide = fields.sentence("decide")};
  rule.probes = fields.references("probes", Kind::probe);
  fields.tables("evidence", [&](Fields& inner) {
    inner.require({"effect", "when", "text"});
    const auto effect =
        inner.choice("effect", {"supports", "weakens", "rules-out", "confirms", "explains", "indicates", "remarks"});
    EvidenceRule evidence{static_cast<Effect>(effect.value_or(0)), inner.expression("when"), inner.sentence("text")};
    if (evidence.explains_origin()) inner.tables("fix", [&](Fields& fix) { evidence.fixes.push_back(read_fix(fix)); });
    rule.evidence.push_back(std::move(evidence));
  });
  fields.tables("fix", [&](Fields& inner) { rule.fixes.push_back(read_fix(inner)); });
  return rule;
}

FactRule read_fact(Fields& fields) {
  fields.require({"pattern", "set"});
  FactRule rule{.place = fields.place(), .unless = fields.pattern("unless"), .weak = fields.flag("weak")};
  if (const Node* after = fields.find("after")) rule.after = triggered_pattern(fields, *after);
  if (const Node* node = fields.find("pattern"))
    rule.pattern = rule.after ? fields.pattern_of(*node) : triggered_pattern(fields, *node);
  for (const Node* entry : fields.entries("set")) {
    if (entry->key.starts_with("probe.") || entry->key.starts_with('{'))
      fields.problem(entry->key_place,
                     "a log must not be able to set a probe's observation; use a name with another prefix");
    rule.sets.emplace_back(fields.template_of(entry->key, entry->key_place),
                           fields.template_of(entry->text, entry->place));
  }
  fields.tables("matches", [&](Fields& inner) {
    inner.require({"log", "gives"});
    Values gives;
    for (const Node* entry : inner.entries("gives")) gives[entry->key] = entry->text;
    rule.matches.emplace_back(Example{inner.text("log"), inner.place()}, gives);
  });
  rule.ignores = read_examples(fields, "ignores");
  return rule;
}

LineRule read_line_rule(Fields& fields) {
  fields.require({"kind", "patterns"});
  const auto kind = fields.choice(
      "kind", {"progress", "finish",          "recovery",   "prose",   "prompt",     "source-code",   "start",
               "shutdown", "footer",          "failure",    "quoted",  "other-tool", "diverged",      "finite",
               "advice",   "subtests-failed", "comparison", "warning", "complaint",  "whole-message", "quotes-output",
               "exit"});
  LineRule rule{.place = fields.place(), .kind = static_cast<LineKind>(kind.value_or(0))};
  for (const Node* node : fields.list("patterns")) rule.patterns.push_back(fields.pattern_of(*node));
  rule.unless = fields.pattern("unless");
  rule.matches = read_examples(fields, "matches");
  rule.ignores = read_examples(fields, "ignores");
  return rule;
}

OwnerRule read_owner_rule(Fields& fields) {
  fields.require({"kind", "patterns"});
  const auto kind = fields.choice(
      "kind", {"debugger", "generated", "plugin", "package", "standard-library", "application", "project"});
  OwnerRule rule{
      .place = fields.place(), .kind = static_cast<OwnerKind>(kind.value_or(0)), .name = fields.text("name")};
  for (const Node* node : fields.list("patterns")) rule.patterns.push_back(fields.pattern_of(*node));
  rule.matches = read_examples(fields, "matches");
  rule.ignores = read_examples(fields, "ignores");
  return rule;
}

// Any file may use any file's conditions, so they are gathered before the rules are read.
void gather_conditions(const Node& document, Loading& loading) {
  for (const Node& list : document.children) {
    if (list.key != "condition") continue;
    for (const Node& table : list.type == Node::Type::array ? std::span(list.children) : std::span(&list, 1)) {
      Fields::of(table, loading, [&](Fields& fields) {
        fields.require({"when"});
        const std::string id = fields.id("id");
        if (!loading.conditions.emplace(id, fields.text("when")).second)
          fields.problem(fields.place(), "duplicate condition '" + id + "'; rename one of them");
      });
    }
  }
}

void gather_removed(const Node& document, Rulebook& book) {
  for (const Node& list : document.children) {
    if (list.key != "removed") continue;
    for (const Node& id : list.children) book.removed.push_back(id.text);
  }
}

Derivation read_derivation(Fields& fields) {
  fields.require({"value"});
  return {fields.id("name"), fields.expression("when"), fields.expression("value")};
}

Table read_table(Fields& fields) {
  fields.require({"rows", "cites"});
  fields.texts("cites");
  Table rule{.id = fields.id("id"), .place = fields.place()};
  rule.match = static_cast<Table::Match>(fields.choice("match", {"exact", "pattern", "version"}).value_or(0));
  for (const Node* row : fields.list("rows")) {
    if (row->type != Node::Type::array || row->children.size() != 2) {
      fields.problem(row->place, R"(a row is a key and a value; write ["key", "value"])");
      continue;
    }
    rule.rows.emplace_back(fields.text_of(row->children[0]), fields.text_of(row->children[1]));
    if (rule.match == Table::Match::pattern) rule.patterns.push_back(fields.pattern_of(row->children[0]));
    if (rule.match == Table::Match::version) rule.versions.push_back(version_parts(rule.rows.back().first));
  }
  return rule;
}

FrameworkRule read_framework(Fields& fields) {
  fields.require({"name", "markers"});
  FrameworkRule rule{.id = fields.id("id"), .place = fields.place(), .name = fields.text("name")};
  for (const Node* node : fields.list("markers")) rule.markers.push_back(triggered_pattern(fields, *node));
  rule.over = fields.references("over", Kind::framework);
  rule.layer = fields.flag("layer");
  rule.files = {.id = rule.id, .loaders = fields.texts("loaders"), .preloads = fields.texts("preloads")};
  fields.tables("build", [&](Fields& inner) {
    inner.require({"file", "observe"});
    const auto source = [&](std::string_view key) { return inner.pattern(key).value_or(Pattern("")).source(); };
    BuildCheck check{inner.text("file"), source("pattern"), source("needs"), inner.text("section")};
    for (const Node* entry : inner.entries("observe")) {
      check.observe[entry->key] = entry->text;
      fields.loading().note({Kind::name, "probe." + entry->key, entry->key_place});
    }
    rule.files.checks.push_back(std::move(check));
  });
  if (!fields.loading().file->trusted) rule.files = {.id = rule.id};  // The probes load libraries from these paths.
  return rule;
}

ProbeRule read_probe(Fields& fields) {
  fields.require({"about"});
  ProbeRule rule{.id = fields.id("id"),
                 .place = fields.place(),
                 .about = fields.text("about"),
                 .after = fields.references("after", Kind::probe)};
  fields.tables("skip", [&](Fields& inner) {
    inner.require({"when", "reason"});
    rule.skips.emplace_back(inner.expression("when"), inner.text("reason"));
  });
  rule.watched = fields.flag("watched");
  rule.anywhere = fields.text("anywhere");
  rule.makes_context = fields.flag("makes_context");
  for (const Node* entry : fields.entries("compares")) rule.compares.emplace_back(entry->key, entry->text);
  rule.wanted = fields.expression("wanted");
  rule.contradicts = fields.expression("contradicts");
  for (const Node* entry : fields.entries("arguments"))
    rule.arguments.emplace_back(entry->key, fields.expression_of(*entry));
  for (const Node* entry : fields.entries("observes")) rule.observes.emplace_back(entry->key, entry->text);
  return rule;
}

// A draft that has no cause yet must not take the other rules down with it. Only a thorough check fails on it.
void add_signature(Fields& fields, bool thorough, Rulebook& book) {
  Loading& loading = fields.loading();
  const std::size_t uses = loading.uses.size();
  loading.signature = static_cast<int>(book.signatures.size());
  Signature signature = read_signature(fields);
  loading.signature = -1;
  if (std::ranges::count(signature.usual.causes, no_cause_yet) == 0)
    return book.signatures.push_back(std::move(signature));
  loading.uses.resize(uses);
  const std::string remedy = "replace TODO with a cause from `checkfail rules list`, or delete the signature";
  if (thorough) return fields.problem(fields.find("causes")->place, "this draft has no cause yet; " + remedy);
  book.notes.push_back(describe({signature.place, "this draft is not used yet; " + remedy}, book.files));
}

void read_file(const Node& document, Loading& loading, bool thorough, Rulebook& book) {
  // The shell creates the file of `checkfail rules draft LOG >.checkfail/draft.toml` before the rules are read.
  if (document.children.empty()) return;
  const auto format = std::find_if(document.children.begin(), document.children.end(),
                                   [](const Node& node) { return node.key == "format"; });
  if (format == document.children.end()) {
    loading.problems.push_back(
        {{document.place.file, 1, 1}, "a rule file must declare its format; add the line: format = 1"});
    return;
  }
  if (format->type != Node::Type::integer || format->text != std::to_string(rule_format)) {
    loading.problems.push_back(
        {format->place,
         "this checkfail reads rule files with format = 1; write that, without quotes, or use a newer checkfail"});
    return;
  }
  Fields::of(document, loading, [&](Fields& top) {
    top.find("format");
    top.tables("signature", [&](Fields& fields) { add_signature(fields, thorough, book); });
    top.tables("cause", [&](Fields& fields) { book.causes.push_back(read_cause(fields)); });
    top.tables("fact", [&](Fields& fields) { book.facts.push_back(read_fact(fields)); });
    top.tables("line", [&](Fields& fields) { book.lines.push_back(read_line_rule(fields)); });
    top.tables("condition", [&](Fields& fields) {
      fields.find("id");
      fields.expression("when");  // Reports a mistake at the definition.
    });
    top.tables("derive", [&](Fields& fields) { book.derivations.push_back(read_derivation(fields)); });
    top.tables("table", [&](Fields& fields) { book.tables.push_back(read_table(fields)); });
    top.tables("framework", [&](Fields& fields) { book.frameworks.push_back(read_framework(fields)); });
    top.tables("probe", [&](Fields& fields) { book.probes.push_back(read_probe(fields)); });
    top.tables("precondition", [&](Fields& fields) {
      fields.require({"when"});
      book.preconditions.push_back(
          {fields.id("id"), fields.place(), fields.expression("when"), fields.pattern("words")});
    });
    top.tables("owner", [&](Fields& fields) { book.owners.push_back(read_owner_rule(fields)); });
    top.find("removed");
    top.tables("frames", [&](Fields& fields) {
      fields.require({"patterns"});
      const std::string kind = fields.id("kind");
      for (const Node* node : fields.list("patterns")) book.frames.push_back({kind, fields.pattern_of(*node)});
    });
  });
}

}  // namespace

Rulebook load_rules(std::vector<RuleFile> files, std::vector<Problem>& problems, bool thorough) {
  Rulebook book{.files = std::move(files)};
  Loading loading{.checks_uses = thorough || !std::ranges::all_of(book.files, &RuleFile::built_in)};
  std::vector<Node> documents;
  for (const RuleFile& file : book.files) {
    documents.push_back(parse_document(file, static_cast<int>(documents.size()), loading.problems));
    gather_conditions(documents.back(), loading);
    if (file.built_in) gather_removed(documents.back(), book);
  }
  // A removed condition reads as a look-up in a removed table: it is unknown, and its use gets the same warning.
  for (const std::string& id : book.removed) loading.conditions.emplace(id, "lookup('" + id + "', '')");
  if (!loading.checks_uses &&
      std::ranges::none_of(book.files, [](const RuleFile& file) { return file.packed.empty(); }))
    loading.deferred_conditions = std::make_shared<const NamedConditions>(loading.conditions);
  for (std::size_t index = 0; index < book.files.size(); ++index) {
    loading.file = &book.files[index];
    loading.compile_patterns = thorough || !loading.file->built_in;
    if (documents[index].type == Node::Type::table) read_file(documents[index], loading, thorough, book);
    documents[index] = {};  // The rules of the later files can then use its memory.
  }
  book.conditions = std::move(loading.conditions);
  // A file that did not load would make every use of its ids look wrong too.
  if (loading.problems.empty() && loading.checks_uses)
    book.warnings = check_references(book, loading.uses, loading.problems);
  problems.insert(problems.end(), loading.problems.begin(), loading.problems.end());
  return book;
}

}  // namespace checkfail
