#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/diagnosis.h"

namespace checkfail {

enum class NodeState {
  ok,
  differs,      // Its probes pass, but it differs from the other nodes.
  faulty,       // A probe failed or crashed.
  hung,         // One probe, or the whole run, started there and did not finish.
  unavailable,  // Nothing could be started there, which says nothing of its health.
  untested,     // It answered, but returned no report.
};

std::string_view name_of(NodeState state);

struct NodeReport {
  std::string name;
  NodeState state = NodeState::ok;
  std::string detail;  // Why there are no results.
  ProbeReport probes;
  std::vector<Cause> causes;
};

struct NodeReports {
  std::vector<NodeReport> nodes;
  std::vector<std::string> notes;  // What was damaged, repeated or not understood.
  bool damaged = false;            // A report could not be read.
};

// Parses concatenated probe reports of several nodes. Lines may have a launcher's prefix, with other output between
// them. Throws Error, which refers to the text as `name`, if it contains no report or one with a newer schema.
NodeReports read_node_reports(std::string_view text, const std::string& name);

// The same from a file, a directory or an archive. "-" is standard input.
NodeReports load_node_reports(const std::string& path);

// The report of that host, or null.
const NodeReport* report_of(const std::vector<NodeReport>& nodes, std::string_view host);

}  // namespace checkfail
