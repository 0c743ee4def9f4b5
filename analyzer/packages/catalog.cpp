#include "packages/catalog.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <list>
#include <mutex>

#include "text/strings.h"

namespace checkfail {
namespace {

using Fields = std::vector<std::string_view>;

// One series, and the release of it that was imported. That is absent if the import failed.
struct Imported {
  std::string_view series;
  std::optional<Version> version;
};

struct ReleaseTable {
  std::string_view text;
  Fields heading;  // "package", its name, and its top-level modules.
  std::once_flag parsed;
  std::vector<Release> releases;
  std::vector<Imported> imported;
};

std::string_view line_at(std::string_view text, std::size_t at) {
  return text.substr(at, text.find('\n', at) - at);
}

std::list<ReleaseTable>& tables() {
  static std::list<ReleaseTable> all = [] {
    std::list<ReleaseTable> list;
    for (const auto& [file, text] : release_tables()) {
      list.emplace_back().text = text;
      list.back().heading = split(line_at(text, 0), '\t');
    }
    return list;
  }();
  return all;
}

void parse_releases(ReleaseTable& table) {
  std::string_view required;
  for (std::size_t at = 0; at < table.text.size() && table.imported.empty();) {
    const std::string_view line = line_at(table.text, at);
    at += line.size() + 1;
    if (line.starts_with("requires")) {
      required = line;
      continue;
    }
    const Fields fields = split(line, '\t');
    if (fields[0] == "release")
      table.releases.push_back({parse_version(fields[1]).value(), fields[2], fields[3], required});
    for (std::size_t i = 1; fields[0] == "imported" && i < fields.size(); ++i) {
      const Fields pair = split(fields[i], '=');
      table.imported.push_back({pair[0], parse_version(pair[1])});
    }
  }
}

const ReleaseTable* table_of(std::string_view package) {
  for (ReleaseTable& table : tables()) {
    if (table.heading[1] != package) continue;
    std::call_once(table.parsed, parse_releases, std::ref(table));
    return &table;
  }
  return nullptr;
}

// Returns the series that have the name, as "1.23-1.26,2.1-2.4"; empty if the table has no line for it.
std::string_view spans_of(std::string_view text, std::string_view name) {
  const std::size_t dot = name.rfind('.');
  if (dot != std::string_view::npos) {
    const std::string start = fmt::format("\nnames\t{}\t", name.substr(0, dot));
    for (std::size_t at = text.find(start); at != std::string_view::npos; at = text.find(start, at + 1)) {
      const Fields fields = split(line_at(text, at + 1), '\t');
      if (std::ranges::count(split(fields[3], ' '), name.substr(dot + 1)) > 0) return fields[2];
    }
  }
  const std::size_t at = text.find(fmt::format("\nmodule\t{}\t", name));
  return at == std::string_view::npos ? "" : split(line_at(text, at + 1), '\t')[2];
}

NameHistory history_from(const ReleaseTable& table, std::string_view span, const std::optional<Version>& installed) {
  const Fields ends = split(span, '-');
  const auto first = std::ranges::find(table.imported, ends[0], &Imported::series);
  const auto after = std::ranges::find(table.imported, ends[1], &Imported::series) + 1;
  NameHistory history{std::string(table.heading[1])};
  if (first != table.imported.begin()) history.added = parse_version(first->series);
  if (after != table.imported.end()) history.removed = parse_version(after->series);
  // Only the last release of a series was imported, so an earlier one may still lack the name.
  if (first->version && (history.added || (installed && *installed < *first->version)))
    history.releases.push_back({">=", *first->version});
  if (history.removed) history.releases.push_back({"<", *history.removed});
  return history;
}

}  // namespace

std::vector<std::string> Release::declared() const {
  const Fields fields = split(requires_line, '\t');
  return {fields.begin() + 1, fields.end()};
}

const std::vector<Release>& releases_of(std::string_view package) {
  static const std::vector<Release> none;
  const ReleaseTable* table = table_of(package);
  return table != nullptr ? table->releases : none;
}

std::string_view cataloged_package(std::string_view name) {
  for (const ReleaseTable& table : tables()) {
    for (std::size_t i = 2; i < table.heading.size(); ++i) {
      const std::string_view root = table.heading[i];
      if (name.starts_with(root) && (name.size() == root.size() || name[root.size()] == '.')) return table.heading[1];
    }
  }
  return "";
}

std::optional<NameHistory> history_of(std::string_view name, const std::optional<Version>& installed) {
  const ReleaseTable* table = table_of(cataloged_package(name));
  const std::string_view spans = table != nullptr ? spans_of(table->text, name) : "";
  if (spans.empty()) return std::nullopt;
  std::optional<NameHistory> found;
  for (const std::string_view span : split(spans, ',')) {
    NameHistory history = history_from(*table, span, installed);
    if (installed && allows(history.releases, *installed)) return std::nullopt;
    if (!found || (history.removed && (!installed || *installed >= *history.removed))) found = std::move(history);
  }
  // A release from before the table may lack the name for a reason that the table never saw.
  const bool explains = !installed || found->added || (found->removed && *installed >= *found->removed);
  return explains ? found : std::nullopt;
}

}  // namespace checkfail
