#include "slurm/cluster_json.h"

#include "probing/launch/environment.h"
#include "report/json_report.h"
#include "slurm/cluster_text.h"
#include "text/json.h"
#include "text/time.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

OrderedJson time_or_null(std::int64_t time) {
  return time > 0 ? OrderedJson(iso_time(time)) : OrderedJson();
}

OrderedJson node_json(const NodeReport& node) {
  OrderedJson json = OrderedJson::parse(json_report(node.probes, node.causes));
  if (node.probes.environment.host.empty()) json["host"] = node.name;
  if (node.name != node.probes.environment.host) json["node"] = or_null(node.name);
  return json;
}

}  // namespace

std::string node_line(const NodeReport& node) {
  OrderedJson json = node_json(node);
  if (node.probes.results.empty()) {
    json["state"] = name_of(node.state);
    json["detail"] = node.detail;
  }
  return to_printable_text(json, -1);
}

NodeReport read_node_line(std::string_view text, const std::string& name) {
  NodeReport node{.probes = read_probe_report(text, name)};
  const Environment& environment = node.probes.environment;
  node.name = environment.node.empty() ? environment.host : environment.node;
  if (!node.probes.results.empty()) return node;
  OrderedJson json = OrderedJson::parse(text);
  for (const NodeState state : {NodeState::hung, NodeState::unavailable, NodeState::untested}) {
    if (json["state"] == std::string(name_of(state))) node.state = state;
  }
  if (json["detail"].is_string()) node.detail = json["detail"].get<std::string>();
  return node;
}

std::string json_report(const Comparison& comparison) {
  OrderedJson nodes = OrderedJson::array();
  for (const NodeReport& node : comparison.nodes) {
    OrderedJson report = node_json(node);
    nodes.push_back({{"name", node.name},
                     {"state", name_of(node.state)},
                     {"detail", or_null(node.detail)},
                     {"time", or_null(node.probes.time)},
                     {"causes", report["causes"]},
                     {"probes", report["probes"]}});
  }
  OrderedJson differences = OrderedJson::array();
  for (const Difference& difference : comparison.differences) {
    OrderedJson sides = OrderedJson::array();
    for (const Difference::Side& side : difference.sides)
      sides.push_back({{"value", side.value}, {"nodes", side.nodes}});
    differences.push_back({{"name", difference.name},
                           {"summary", describe(difference)},
                           {"majority", difference.has_majority()},
                           {"values", sides}});
  }
  return to_printable_text({{"schema", 1}, {"differences", differences}, {"nodes", nodes}, {"notes", comparison.notes}},
                           2);
}

std::string json_report(const Diagnosis& diagnosis, const JobReport& job) {
  const JobRecord& record = job.record;
  OrderedJson xids = OrderedJson::array();
  for (const Xid& xid : job.xids) {
    xids.push_back({{"node", xid.host},
                    {"time", time_or_null(xid.time)},
                    {"bus", or_null(xid.bus)},
                    {"message", xid.text},
                    {"ignored", or_null(xid.ignored)}});
  }
  OrderedJson json = OrderedJson::parse(json_report(diagnosis));
  json["job"] = {{"id", record.id},
                 {"source", or_null(record.source)},
                 {"state", or_null(record.state)},
                 {"status", record.source.empty() ? OrderedJson() : OrderedJson(record.status)},
                 {"restarts", record.restarts},
                 {"start", time_or_null(record.start)},
                 {"end", record.live() ? OrderedJson() : time_or_null(record.end)},
                 {"nodes", record.nodes},
                 {"output", record.outputs},
                 {"origin_node", or_null(job.origin_node)},
                 {"node", or_null(job.node)},
                 {"xids", xids},
                 {"command", or_null(job.command)},
                 {"notes", record.notes}};
  return to_printable_text(json, 2);
}

}  // namespace checkfail
