#include "slurm/cluster_json.h"

#include <nlohmann/json.hpp>

#include "probing/launch/environment.h"
#include "report/json_report.h"
#include "slurm/cluster_text.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

using Json = nlohmann::ordered_json;

Json text_or_null(const std::string& text) {
  return text.empty() ? Json() : Json(printable(text));
}

Json texts(const std::vector<std::string>& list) {
  Json json = Json::array();
  for (const std::string& text : list) json.push_back(printable(text));
  return json;
}

Json time_or_null(std::int64_t time) {
  return time > 0 ? Json(iso_time(time)) : Json();
}

std::string dump(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace) + "\n";
}

Json node_json(const NodeReport& node) {
  Json json = Json::parse(json_report(node.probes, node.causes));
  if (node.probes.environment.host.empty()) json["host"] = printable(node.name);
  if (node.name != node.probes.environment.host) json["node"] = text_or_null(node.name);
  return json;
}

}  // namespace

std::string node_line(const NodeReport& node) {
  Json json = node_json(node);
  if (node.probes.results.empty()) {
    json["state"] = name_of(node.state);
    json["detail"] = printable(node.detail);
  }
  return dump(json, -1);
}

NodeReport read_node_line(std::string_view text, const std::string& name) {
  NodeReport node{.probes = read_probe_report(text, name)};
  const Environment& environment = node.probes.environment;
  node.name = environment.node.empty() ? environment.host : environment.node;
  if (!node.probes.results.empty()) return node;
  Json json = Json::parse(text);
  for (const NodeState state : {NodeState::hung, NodeState::unavailable, NodeState::untested}) {
    if (json["state"] == std::string(name_of(state))) node.state = state;
  }
  if (json["detail"].is_string()) node.detail = json["detail"].get<std::string>();
  return node;
}

std::string json_report(const Comparison& comparison) {
  Json nodes = Json::array();
  for (const NodeReport& node : comparison.nodes) {
    Json report = node_json(node);
    nodes.push_back({{"name", printable(node.name)},
                     {"state", name_of(node.state)},
                     {"detail", text_or_null(node.detail)},
                     {"time", text_or_null(node.probes.time)},
                     {"causes", report["causes"]},
                     {"probes", report["probes"]}});
  }
  Json differences = Json::array();
  for (const Difference& difference : comparison.differences) {
    Json sides = Json::array();
    for (const Difference::Side& side : difference.sides)
      sides.push_back({{"value", printable(side.value)}, {"nodes", texts(side.nodes)}});
    differences.push_back({{"name", printable(difference.name)},
                           {"summary", printable(describe(difference))},
                           {"majority", difference.has_majority()},
                           {"values", sides}});
  }
  return dump({{"schema", 1}, {"differences", differences}, {"nodes", nodes}, {"notes", texts(comparison.notes)}}, 2);
}

std::string json_report(const Diagnosis& diagnosis, const JobReport& job) {
  const JobRecord& record = job.record;
  Json xids = Json::array();
  for (const Xid& xid : job.xids) {
    xids.push_back({{"node", printable(xid.host)},
                    {"time", time_or_null(xid.time)},
                    {"bus", text_or_null(xid.bus)},
                    {"message", printable(xid.text)},
                    {"ignored", text_or_null(xid.ignored)}});
  }
  Json json = Json::parse(json_report(diagnosis));
  json["job"] = {{"id", record.id},
                 {"source", text_or_null(record.source)},
                 {"state", text_or_null(record.state)},
                 {"status", record.source.empty() ? Json() : Json(record.status)},
                 {"restarts", record.restarts},
                 {"start", time_or_null(record.start)},
                 {"end", record.live() ? Json() : time_or_null(record.end)},
                 {"nodes", texts(record.nodes)},
                 {"output", texts(record.outputs)},
                 {"origin_node", text_or_null(job.origin_node)},
                 {"node", text_or_null(job.node)},
                 {"xids", xids},
                 {"command", text_or_null(job.command)},
                 {"notes", texts(record.notes)}};
  return dump(json, 2);
}

}  // namespace checkfail
