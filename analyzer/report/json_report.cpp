#include "report/json_report.h"

#include <fmt/format.h>

#include "model/error.h"
#include "report/headline.h"
#include "report/redaction.h"
#include "report/wording.h"
#include "text/json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr int schema = 1;

OrderedJson owner_json(const CodeOwner& owner) {
  if (owner.kind == OwnerKind::unknown) return nullptr;
  return {{"kind", name_of(owner.kind)}, {"name", or_null(owner.name)}, {"version", or_null(owner.version)}};
}

OrderedJson frame_json(const Frame& frame) {
  OrderedJson json{{"function", frame.function}};
  if (!frame.file.empty()) json["file"] = frame.file;
  if (frame.line > 0) json["line"] = frame.line;
  if (!frame.library.empty()) json["library"] = frame.library;
  if (!frame.code.empty()) json["code"] = frame.code;
  if (!frame.marked.empty()) json["marked"] = frame.marked;
  if (frame.owner.kind != OwnerKind::unknown) json["owner"] = owner_json(frame.owner);
  if (!frame.folded.empty()) json["folded"] = frame.folded;
  return json;
}

OrderedJson origin_json(const Diagnosis& diagnosis) {
  if (!diagnosis.origin) return nullptr;
  const Event& origin = *diagnosis.origin;
  OrderedJson frames = OrderedJson::array();
  for (const Frame& frame : origin.frames) frames.push_back(frame_json(frame));
  return {{"file", origin.file},
          {"line", origin.line},
          {"message", origin.message},
          {"source", or_null(origin.source)},
          {"rank", or_null(origin.rank)},
          {"host", or_null(origin.host)},
          {"card", or_null(diagnosis.site.card)},
          {"bus", or_null(diagnosis.site.bus)},
          {"count", origin.count},
          {"ranks", origin.ranks},
          {"kind", name_of(origin.kind)},
          {"signature", or_null(diagnosis.signature)},
          {"expression", or_null(origin.expression)},
          {"operands", origin.operands},
          {"signal", or_null(origin.signal)},
          {"exit_code", or_null(origin.exit_code)},
          {"key_frame", diagnosis.key_frame ? frame_json(*diagnosis.key_frame) : OrderedJson()},
          {"user_frame", diagnosis.user_frame ? frame_json(*diagnosis.user_frame) : OrderedJson()},
          {"raised_by", owner_json(diagnosis.raised_by)},
          {"advice", diagnosis.advice},
          {"frames", frames},
          {"frames_omitted", origin.frames_omitted}};
}

OrderedJson fixes_json(const std::vector<Fix>& fixes) {
  OrderedJson list = OrderedJson::array();
  for (const Fix& fix : fixes)
    list.push_back({{"text", fix.text},
                    {"command", or_null(fix.command)},
                    {"warning", or_null(fix.warning)},
                    {"tried", or_null(fix.tried)}});
  return list;
}

OrderedJson cause_json(const Cause& cause) {
  return {{"id", cause.id},
          {"confidence", name_of(cause.confidence)},
          {"title", cause.title},
          {"evidence", cause.evidence},
          {"fixes", fixes_json(cause.fixes)},
          {"next", fixes_json(cause.next)},
          {"decide", or_null(next_steps_of(cause))},
          {"probes", cause.probes},
          {"owner", or_null(cause.owner)},
          {"retry", cause.retry}};
}

OrderedJson ranks_json(const RankTable& table) {
  OrderedJson rows = OrderedJson::array();
  std::vector<int> lagging;
  for (const RankWork& row : table.rows) {
    if (row.lagging) lagging.push_back(row.rank);
    rows.push_back({{"rank", row.rank},
                    {"host", or_null(row.host)},
                    {"timed_out", row.timed_out},
                    {"operation", or_null(row.operation)},
                    {"waited_in", or_null(row.waited_in)},
                    {"enqueued", or_null(row.enqueued)},
                    {"completed", or_null(row.completed)}});
  }
  return {{"world_size", or_null(table.world_size)},
          {"compared", table.compared},
          {"lagging", lagging},
          {"silent", table.silent},
          {"absent", table.absent},
          {"suspect_hosts", table.suspect_hosts},
          {"summary", rank_sentences(table)},
          {"ranks", rows}};
}

OrderedJson results_json(const std::vector<ProbeResult>& results) {
  OrderedJson json = OrderedJson::array();
  for (const ProbeResult& result : results) {
    OrderedJson observations = OrderedJson::object();
    for (const auto& [name, value] : result.observations) observations[name] = value;
    json.push_back({{"id", result.id},
                    {"status", name_of(result.status)},
                    {"observations", observations},
                    {"detail", result.detail}});
  }
  return json;
}

OrderedJson environment_json(const Environment& environment) {
  return {{"description", environment.description},
          {"python", or_null(environment.python)},
          {"program", or_null(environment.program)},
          {"ld_library_path", or_null(environment.library_path)},
          {"os", or_null(environment.os)}};
}

// On one line, for pasting.
std::string dump_redacted(OrderedJson json) {
  change_strings(json, redact);
  return std::string(trim_end(to_printable_text(std::move(json), -1)));
}

std::string one_a_line(const OrderedJson& list) {
  std::vector<std::string> lines;
  for (const OrderedJson& entry : list) lines.push_back("\n" + dump_redacted(entry));
  return "[" + join(lines, ",") + "\n]";
}

OrderedJson diagnosis_json(const Diagnosis& diagnosis) {
  OrderedJson causes = OrderedJson::array();
  for (const Cause& cause : diagnosis.causes) causes.push_back(cause_json(cause));
  OrderedJson side_findings = OrderedJson::array();
  for (const Cause& cause : diagnosis.side_findings) side_findings.push_back(cause_json(cause));
  OrderedJson facts = OrderedJson::object();
  OrderedJson fact_sources = OrderedJson::object();
  for (const auto& [name, fact] : diagnosis.facts) {
    facts[printable(name)] = fact.value;
    if (fact.line > 0) fact_sources[printable(name)] = {{"file", fact.file}, {"line", fact.line}};
  }
  OrderedJson related = OrderedJson::array();
  for (const RelatedEvents& group : diagnosis.related) {
    related.push_back({{"relation", name_of(group.relation)},
                       {"summary", group.summary},
                       {"file", group.first.file},
                       {"line", group.first.line},
                       {"message", clip(first_line(group.first), 500)},
                       {"signature", or_null(group.signature)},
                       {"count", group.first.count},
                       {"ranks", group.first.ranks}});
  }
  OrderedJson steps = OrderedJson::array();
  for (const OriginStep& step : diagnosis.origin_steps)
    steps.push_back({{"step", step.step}, {"file", step.file}, {"line", step.line}, {"reason", step.reason}});
  std::vector<std::string> frameworks;
  frameworks.reserve(diagnosis.layers.size() + 1);
  for (const Layer& layer : diagnosis.layers) frameworks.push_back(layer.id);
  if (!diagnosis.framework.empty()) frameworks.push_back(diagnosis.framework);
  const ProbeReport& probes = diagnosis.probes;
  const bool tested = probes.match == EnvironmentMatch::same || probes.match == EnvironmentMatch::unknown;
  return {{"schema", schema},
          {"outcome", name_of(diagnosis.outcome)},
          {"headline", first_line_of(diagnosis)},
          {"ending", name_of(diagnosis.ending)},
          {"framework", frameworks.empty() ? OrderedJson() : OrderedJson(frameworks.back())},
          {"frameworks", frameworks},
          {"origin", origin_json(diagnosis)},
          {"origin_steps", steps},
          {"causes", causes},
          {"retry", can_retry(diagnosis)},
          {"next", or_null(next_step(diagnosis))},
          {"facts", facts},
          {"fact_sources", fact_sources},
          {"probes", results_json(probes.results)},
          {"probes_count", probes.match == EnvironmentMatch::same},
          {"environment", tested ? environment_json(probes.environment) : OrderedJson()},
          {"side_findings", side_findings},
          {"related", related},
          {"collective", diagnosis.ranks ? ranks_json(*diagnosis.ranks) : OrderedJson()},
          {"notes", diagnosis.notes},
          {"fingerprint", or_null(diagnosis.fingerprint)},
          {"fingerprint_weak", diagnosis.fingerprint_weak},
          {"fingerprint_parts", diagnosis.fingerprint_parts},
          {"tests", diagnosis.tests}};
}

}  // namespace

std::string json_report(const Diagnosis& diagnosis) {
  OrderedJson json = diagnosis_json(diagnosis);
  json["test_groups"] = OrderedJson::array();
  for (const Diagnosis& group : diagnosis.groups) json["test_groups"].push_back(diagnosis_json(group));
  return to_printable_text(std::move(json));
}

std::string json_report(const ProbeReport& probes, const std::vector<Cause>& causes) {
  OrderedJson found = OrderedJson::array();
  for (const Cause& cause : causes) {
    OrderedJson entry = cause_json(cause);
    const OrderedJson fixes = entry["fixes"];
    found.push_back({{"id", cause.id},
                     {"confidence", entry["confidence"]},
                     {"title", cause.title},
                     {"owner", entry["owner"]},
                     {"retry", cause.retry},
                     {"fixes", fixes.empty() ? fixes : OrderedJson::array({fixes[0]})}});
  }
  OrderedJson place{{"schema", schema}, {"host", probes.environment.host}};
  if (!probes.environment.node.empty()) place["node"] = probes.environment.node;
  place["time"] = probes.time;
  place["environment"] = environment_json(probes.environment);
  if (!probes.environment.import_path.empty()) place["environment"]["import_path"] = probes.environment.import_path;
  if (!probes.notes.empty()) place["notes"] = probes.notes;
  std::string head = dump_redacted(place);
  head.pop_back();
  return head + R"(,"probes":)" + one_a_line(results_json(probes.results)) + R"(,"causes":)" + one_a_line(found) +
         "}\n";
}

ProbeReport read_probe_report(std::string_view text, const std::string& name) {
  const std::string remedy = "; create one with `checkfail probe --format json`";
  try {
    const auto shallow = [&](int depth, Json::parse_event_t, Json&) {
      if (depth > 16) throw Error(name + ": this is nested too deeply to be a probe report" + remedy);
      return true;
    };
    const Json json = Json::parse(text, shallow);
    if (json.at("schema") != schema)
      throw Error(name + ": this probe report has a schema other than 1; use a newer checkfail");
    const Json& environment = json.at("environment");
    ProbeReport report{
        {text_at(environment, "description"), text_at(environment, "python"), text_at(environment, "program"),
         text_at(environment, "ld_library_path"), json.at("host").get<std::string>(), text_at(environment, "os")},
        text_at(json, "time")};
    report.environment.node = text_at(json, "node");
    report.environment.import_path = environment.value("import_path", std::vector<std::string>());
    for (const Json& entry : json.at("probes")) {
      const auto status = probe_status_named(text_at(entry, "status"));
      if (!status) throw Error(std::string(name).append(": a probe in it has an unknown status").append(remedy));
      ProbeResult result{.id = text_at(entry, "id"), .status = *status, .detail = text_at(entry, "detail")};
      for (const auto& observation : entry.at("observations").items())
        result.observations[observation.key()] = observation.value().get<std::string>();
      report.results.push_back(std::move(result));
    }
    return report;
  } catch (const Json::exception& error) {
    const std::string_view reason = error.what();
    throw Error(fmt::format("{}: this is not a probe report ({}){}", name,
                            clip(reason.substr(reason.find("] ") + 2), 160), remedy));
  }
}

}  // namespace checkfail
