#include "slurm/node_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "input/inputs.h"
#include "model/error.h"
#include "report/json_report.h"
#include "search/pattern.h"
#include "slurm/cluster_json.h"
#include "slurm/host_list.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t max_input_bytes = 256UL << 20U;
constexpr std::size_t max_notes = 5;

// One report's text, without its launcher's prefix.
struct Piece {
  std::string_view text() const { return joined.empty() ? first_line : joined; }

  std::string_view prefix;
  std::string_view first_line;
  std::size_t line = 0;
  std::string joined;  // Only for a report of several lines: a copy of each would double the input.
};

// A report is one line, or the several that `--format json` prints, each with the prefix of the first.
std::vector<Piece> cut_up(std::string_view text, std::vector<std::string_view>& strays) {
  static const Pattern opening(R"(\{ ?(?:".*)?"schema" ?:)");
  static const Pattern inner(R"(\{"id":|\],"causes":|\]\}$)");
  std::vector<Piece> pieces;
  std::map<std::string, std::size_t, std::less<>> last_of_prefix;
  std::size_t number = 0;
  for (std::string_view line : split(text, '\n')) {
    ++number;
    line = trim_end(line);
    if (const Match start = opening.find(line)) {
      last_of_prefix[std::string(line.substr(0, start.begin()))] = pieces.size();
      pieces.push_back({line.substr(0, start.begin()), line.substr(start.begin()), number});
      continue;
    }
    const Match rest = inner.find(line);
    const auto open = rest ? last_of_prefix.find(line.substr(0, rest.begin())) : last_of_prefix.end();
    if (open != last_of_prefix.end()) {
      Piece& piece = pieces[open->second];
      if (piece.joined.empty()) piece.joined = piece.first_line;
      piece.joined += line.substr(rest.begin());
    } else if (!line.empty()) {
      strays.emplace_back(line);
    }
  }
  return pieces;
}

// A launcher that copies its own variables gives every host the same SLURMD_NODENAME.
void repair_names(std::vector<NodeReport>& nodes) {
  std::map<std::string, std::set<std::string>> hosts_of;
  for (const NodeReport& node : nodes) hosts_of[node.name].insert(node.probes.environment.host);
  for (NodeReport& node : nodes) {
    Environment& environment = node.probes.environment;
    if (node.name != environment.node || hosts_of[node.name].size() == 1) continue;
    node.name = environment.host;
    environment.node.clear();
  }
}

void keep_latest(NodeReports& reports) {
  std::map<std::string, NodeReport> latest;
  std::set<std::string> repeated;
  for (NodeReport& node : reports.nodes) {
    const auto known = latest.find(node.name);
    if (known != latest.end()) repeated.insert(node.name);
    if (known == latest.end() || known->second.probes.time <= node.probes.time) {
      const std::string name = node.name;
      latest.insert_or_assign(name, std::move(node));
    }
  }
  reports.nodes.clear();
  for (auto& [name, node] : latest) reports.nodes.push_back(std::move(node));
  if (!repeated.empty())
    reports.notes.push_back("only the latest of several reports is used for " +
                            compress_hosts({repeated.begin(), repeated.end()}));
}

}  // namespace

std::string_view name_of(NodeState state) {
  constexpr std::array names{"ok", "differs", "faulty", "hung", "unavailable", "untested"};
  return names.at(static_cast<std::size_t>(state));
}

NodeReports read_node_reports(std::string_view text, const std::string& name) {
  static const Pattern named(R"(^([A-Za-z][\w.-]*): $)");
  static const Pattern newer(R"("schema" ?: ?(?:[2-9]|1\d))");
  std::vector<std::string_view> strays;
  const std::vector<Piece> pieces = cut_up(text, strays);
  NodeReports reports;
  std::vector<std::string> damage;
  for (const Piece& piece : pieces) {
    try {
      NodeReport node =
          read_node_line(piece.text(), pieces.size() == 1 ? name : fmt::format("{}:{}", name, piece.line));
      if (const Match match = named.find(piece.prefix)) node.name = node.probes.environment.node = match[1];
      reports.nodes.push_back(std::move(node));
    } catch (const Error& error) {
      if (newer.matches(piece.text())) throw;
      damage.emplace_back(error.what());
    }
  }
  // A JSON formatter may have spread a single report over arbitrary lines.
  if (reports.nodes.empty() && (pieces.size() <= 1 || damage.empty())) return {{read_node_line(text, name)}};
  if (reports.nodes.empty()) throw Error(damage[0]);

  reports.damaged = !damage.empty();
  for (std::size_t i = 0; i < damage.size() && i < max_notes; ++i) reports.notes.push_back(damage[i]);
  if (damage.size() > max_notes)
    reports.notes.push_back(counted(static_cast<std::int64_t>(damage.size()), "report") + " in all could not be read");
  if (!strays.empty())
    reports.notes.push_back(counted(static_cast<std::int64_t>(strays.size()), "line") +
                            " contained no report; the first: " + clip(strays[0], 200));
  repair_names(reports.nodes);
  keep_latest(reports);
  return reports;
}

NodeReports load_node_reports(const std::string& path) {
  std::string text;
  std::vector<std::string> warnings;
  const auto append = [&](const std::string&, Source& source) {
    std::array<char, 65536> block{};
    while (const std::size_t count = source.read(block.data(), block.size())) {
      text.append(block.data(), count);
      if (text.size() > max_input_bytes) throw Error(path + ": this is too large to be probe reports; check the path");
    }
    if (!text.ends_with('\n')) text += '\n';
  };
  read_inputs({path}, {append, [&](const std::string& warning) { warnings.push_back(warning); }});
  NodeReports reports = read_node_reports(text, path == "-" ? "<stdin>" : path);
  reports.notes.insert(reports.notes.end(), warnings.begin(), warnings.end());
  return reports;
}

const NodeReport* report_of(const std::vector<NodeReport>& nodes, std::string_view host) {
  std::vector<const NodeReport*> by_host;
  for (const NodeReport& node : nodes) {
    if (is_same_host(node.name, host)) return &node;
    if (is_same_host(node.probes.environment.host, host)) by_host.push_back(&node);
  }
  return by_host.size() == 1 ? by_host[0] : nullptr;
}

}  // namespace checkfail
