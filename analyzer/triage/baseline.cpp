#include "triage/baseline.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "input/inputs.h"
#include "model/error.h"
#include "report/redaction.h"
#include "search/pattern.h"
#include "text/json.h"
#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"
#include "triage/input/issue_export.h"

namespace checkfail::triage {
namespace {

[[noreturn]] void refuse_baseline(const std::string& path, std::string_view why) {
  throw Error(fmt::format("--baseline {}: {}", path, why));
}

// Leaves out the reports, which are most of the file.
Json groups_in(const std::string& path) {
  constexpr int max_depth = 16;
  std::error_code ignored;
  if (std::filesystem::is_directory(path, ignored)) refuse_baseline(path, "it is a directory; specify one file");
  std::string text;
  const auto append = [&](const std::string&, Source& source) {
    std::string block(65536, '\0');
    while (const std::size_t count = source.read(block.data(), block.size())) text.append(block, 0, count);
  };
  try {
    read_inputs({path}, {append, [](const std::string&) {}});
  } catch (const Error& error) {
    throw Error(std::string("--baseline ") + error.what());
  }
  if (trim(text).empty())
    refuse_baseline(path, "it is empty; if the output is redirected to it, write to another file and rename that");
  const auto wanted = [](int depth, Json::parse_event_t event, const Json& value) {
    return depth < max_depth && (event != Json::parse_event_t::key || (value != "reports" && value != "links"));
  };
  return Json::parse(text, wanted, false);
}

}  // namespace

Baseline read_baseline(const std::string& path, bool redact) {
  static const Pattern fingerprint_form(R"(^\d+-[0-9a-f]{16}$)");
  constexpr std::string_view remedy = "it is not the output of `checkfail triage --format json`, or it is damaged";
  const Json document = groups_in(path);
  const std::int64_t schema = number_at(document, "schema");
  if (schema > json_schema)
    refuse_baseline(
        path, fmt::format("it has schema {}, and this checkfail reads {}; upgrade checkfail", schema, json_schema));
  if (schema != json_schema || !child(document, "totals").is_object() || !child(document, "causes").is_array())
    refuse_baseline(path, remedy);

  const auto shown = [&](const Json& object, const char* key) {
    const std::string text = text_at(object, key);
    return printable(clip(collapse_space(redact ? checkfail::redact(text) : text), 2000));
  };
  Baseline baseline;
  std::map<std::string, std::size_t> places;
  for (const Json& cause : list_at(document, "causes")) {
    for (const Json& old : list_at(cause, "fingerprints")) {
      const std::string fingerprint = text_at(old, "fingerprint");
      if (!fingerprint_form.matches(fingerprint)) refuse_baseline(path, remedy);
      const std::string id = text_at(old, "event").empty() ? fingerprint : shown(old, "event");
      const auto [place, fresh] = places.emplace(id, baseline.size());
      if (fresh) baseline.push_back({.id = id, .cause = shown(cause, "id"), .message = shown(old, "message")});
      KnownGroup& group = baseline[place->second];
      group.fingerprints.insert(fingerprint);
      group.count += std::clamp<std::int64_t>(number_at(old, "count"), 0, INT32_MAX);
      group.last_seen = std::max(group.last_seen, parse_time(text_at(old, "last_seen")));
      const Json& closed = child(old, "closed");
      if (const auto time = parse_time(text_at(closed, "closed_at"))) {
        group.closed = {shown(closed, "name"), web_address(shown(closed, "url")), *time};
        group.returned = number_at(old, "returned") > 0;
      }
    }
  }
  std::stable_sort(baseline.begin(), baseline.end(),
                   [](const KnownGroup& a, const KnownGroup& b) { return a.count > b.count; });
  return baseline;
}

}  // namespace checkfail::triage
