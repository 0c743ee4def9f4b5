#include "bot/answer/settings.h"

#include <fmt/format.h>

#include <algorithm>

#include "rulebook/fields.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

// A mistyped id would mute or label nothing, and nobody would notice.
void check_id(const Fields& fields, const std::string& glob, const Place& place, const std::string& kind,
              const std::vector<std::string>& ids) {
  if (std::any_of(ids.begin(), ids.end(), [&](const std::string& id) { return fits_glob(glob, id); })) return;
  fields.problem(place, fmt::format("there is no {} '{}'{}", kind, glob, suggestion(glob, ids)));
}

Values read_labels(Fields& fields, const std::string_view kind, const std::vector<std::string>& ids) {
  Values labels;
  for (const Node* entry : fields.entries(kind)) {
    check_id(fields, entry->key, entry->key_place, std::string(kind), ids);
    if (trim(entry->text).empty()) fields.problem(entry->place, "a label needs a name");
    labels[entry->key] = entry->text;
  }
  return labels;
}

void read_keys(Fields& fields, const Rulebook& book, Settings& settings) {
  if (const auto choice = fields.choice("speak", {"answers", "answers-and-questions", "labels-only"}))
    settings.speak = static_cast<Settings::Speak>(*choice);
  for (const Node* node : fields.list("mute")) {
    settings.muted.push_back(fields.text_of(*node));
    check_id(fields, node->text, node->place, "cause", ids_of(book.causes));
  }
  settings.packages = fields.texts("packages");
  for (std::string& name : settings.packages) std::replace(name.begin(), name.end(), '-', '_');
  settings.bots = fields.texts("bots");
  if (const Node* node = fields.find("max_age_days")) {
    settings.max_age_days = node->type == Node::Type::integer ? to_integer(node->text).value_or(0) : 0;
    if (settings.max_age_days < 1)
      fields.problem(node->place, "specify a whole number of days, 1 or more, without quotes");
  }
  if (fields.find("link_duplicates") != nullptr) settings.link_duplicates = fields.flag("link_duplicates");
  settings.probe_install = fields.text("probe_install");
  fields.tables("skip", [&](Fields& skip) {
    for (const std::string& label : skip.texts("labels")) settings.skip_labels.push_back(lowered(label));
    for (const std::string& type : skip.texts("types")) settings.skip_types.push_back(lowered(type));
    for (const Node* node : skip.list("titles")) {
      const Pattern& title = settings.skip_titles.emplace_back("(?i)" + skip.text_of(*node));
      if (!title.error().empty()) skip.problem(node->place, "this is not a valid regular expression: " + title.error());
    }
  });
  fields.tables("labels", [&](Fields& labels) {
    settings.framework_labels = read_labels(labels, "framework", ids_of(book.frameworks));
    settings.cause_labels = read_labels(labels, "cause", ids_of(book.causes));
  });
}

}  // namespace

Settings read_settings(const RuleFile& file, const Rulebook& book) {
  Settings settings;
  Loading loading;
  const Node document = parse_document(file, 0, loading.problems);
  if (!loading.problems.empty()) throw Error(describe(loading.problems[0], {file}));
  Fields::of(document, loading, [&](Fields& fields) {
    const Node* format = fields.find("format");
    if (format == nullptr)
      throw Error(file.name + ": the settings must start with a format version; add the line: format = 1");
    if (format->type != Node::Type::integer || format->text != "1")
      throw Error(file.name +
                  ": this checkfail-bot reads settings with format = 1; set that, or upgrade checkfail-bot");
    read_keys(fields, book, settings);
  });
  if (!loading.problems.empty()) throw Error(describe(loading.problems[0], {file}));
  return settings;
}

}  // namespace checkfail::bot
