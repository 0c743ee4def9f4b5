#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "model/diagnosis.h"

namespace checkfail {

enum class NodeState {
  ok,
  differs,      // Its probes pass, and it is not like the others.
  faulty,       // A probe failed or crashed.
  hung,         // Work was started there and did not end, be it one probe or all.
  unavailable,  // Nothing could be started there, which says nothing of its health.
  untested,     // It answered, but gave no report.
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

// Probe reports of several nodes, one after another. A launcher's prefix may stand before each line, and other output
// between them. Throws Error, which names the text as `name`, if it holds no report or one of a newer schema.
NodeReports read_node_reports(std::string_view text, const std::string& name);

// The same from a file, a folder or an archive. "-" is standard input.
NodeReports load_node_reports(const std::string& path);

// The report of that host, or null.
const NodeReport* report_of(const std::vector<NodeReport>& nodes, std::string_view host);

}  // namespace checkfail
