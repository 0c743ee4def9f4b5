#include "slurm/cluster_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "probing/launch/environment.h"
#include "report/text_report.h"
#include "report/wording.h"
#include "slurm/host_list.h"
#include "text/strings.h"
#include "text/time.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

constexpr std::size_t margin = 7;
constexpr std::size_t max_sides = 5;

std::string number_of(const std::vector<std::string>& nodes) {
  return std::to_string(nodes.size());
}

std::string listed(const std::vector<std::string>& nodes) {
  return clip(compress_hosts(nodes), 200);
}

std::string headline_of(const Comparison& comparison) {
  std::map<NodeState, std::int64_t> counts;
  for (const NodeReport& node : comparison.nodes) ++counts[node.state];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [state, count] : counts)
    parts.push_back(fmt::format("{} {}", count, state == NodeState::differs ? "different" : name_of(state)));
  return counted(static_cast<std::int64_t>(comparison.nodes.size()), "node") + ": " + join(parts, ", ");
}

void put_absentees(Page& page, const std::vector<NodeReport>& nodes) {
  std::map<std::pair<NodeState, std::string>, std::vector<std::string>> alike;
  for (const NodeReport& node : nodes) {
    if (!node.detail.empty()) alike[{node.state, node.detail}].push_back(node.name);
  }
  page.gap();
  for (const auto& [what, names] : alike) {
    page.put(fmt::format("{} {}: ", listed(names), name_of(what.first)),
             what.first == NodeState::hung ? Ink::red : Ink::yellow);
    page.paragraph(what.second);
  }
}

// Nodes on which the same probes failed are reported together, using the first node's results. Smallest group first.
void put_faults(Page& page, const std::vector<NodeReport>& nodes, Terminal terminal) {
  struct Group {
    const NodeReport* first = nullptr;
    std::vector<std::string> names;
  };
  std::map<std::string, Group> alike;
  for (const NodeReport& node : nodes) {
    std::string kind;
    for (const ProbeResult& result : node.probes.results) {
      if (went_wrong(result)) kind.append(result.id).append(name_of(result.status));
    }
    for (const Cause& cause : node.causes) kind += cause.id;
    if (kind.empty()) continue;
    alike.try_emplace(kind, Group{&node}).first->second.names.push_back(node.name);
  }
  std::vector<Group> groups;
  groups.reserve(alike.size());
  for (auto& [kind, group] : alike) groups.push_back(std::move(group));
  std::stable_sort(groups.begin(), groups.end(),
                   [](const Group& a, const Group& b) { return a.names.size() < b.names.size(); });
  for (const Group& group : groups) {
    ProbeReport probes = group.first->probes;
    std::erase_if(probes.results, [](const ProbeResult& result) { return !went_wrong(result); });
    probes.match = EnvironmentMatch::same;
    probes.environment.description += " on " + group.first->name;
    if (group.names.size() > 1)
      probes.environment.description += ", with the same faults on all of " + listed(group.names);
    page.gap().append(text_report(probes, group.first->causes, terminal));
  }
}

std::string state_in_words(const JobRecord& job) {
  const Values meanings{{"TIMEOUT", "reached its time limit"},
                        {"DEADLINE", "reached its deadline"},
                        {"OUT_OF_MEMORY", "ran out of host memory"},
                        {"NODE_FAIL", "lost a node"},
                        {"BOOT_FAIL", "had a node that did not boot"},
                        {"PREEMPTED", "was preempted"},
                        {"CANCELLED", "was cancelled"},
                        {"COMPLETED", "ended with status 0"},
                        {"FAILED", "ended with status " + std::to_string(job.status)},
                        {"RUNNING", "is running"},
                        {"COMPLETING", "is ending"},
                        {"PENDING", "is waiting to run again"}};
  if (job.state.empty()) return "is not known to Slurm";
  const auto meaning = meanings.find(job.state);
  return meaning == meanings.end() ? "is " + job.state : fmt::format("{} ({})", meaning->second, job.state);
}

std::string origin_in_words(const JobReport& job, const Diagnosis& diagnosis) {
  const std::string host = job.origin_node.empty() ? diagnosis.site.host : job.origin_node;
  const std::string card = describe_gpu(diagnosis.site);
  std::vector<std::string> known;
  std::vector<std::string> unknown;
  const auto rank = diagnosis.origin ? diagnosis.origin->rank : std::nullopt;
  (rank ? known : unknown).push_back(rank ? "rank " + std::to_string(*rank) : "rank");
  (host.empty() ? unknown : known).push_back(host.empty() ? "host" : "on " + host);
  (card.empty() ? unknown : known).push_back(card.empty() ? "GPU" : card);
  std::string text = known.empty() ? "" : "The origin is " + join(known, ", ") + ". ";
  if (!unknown.empty()) text += "The log does not show the origin's " + join(unknown, " or ") + ".";
  if (host.empty()) text += " Use srun --label or NCCL_DEBUG=INFO to log more.";
  return text;
}

}  // namespace

std::string describe(const Difference& difference) {
  const bool status = difference.name.ends_with(".status");
  const std::string label = (status ? "the probe " : "") + difference.label + " ";
  const std::vector<Difference::Side>& sides = difference.sides;
  std::vector<std::string> parts;
  for (std::size_t i = difference.has_majority() ? 1 : 0; i < sides.size() && i <= max_sides; ++i) {
    const char* verb = !difference.has_majority() ? ": " : sides[i].nodes.size() == 1 ? " differs: " : " differ: ";
    parts.push_back(listed(sides[i].nodes) + verb + label + clip(sides[i].value, 200));
  }
  if (sides.size() > max_sides + 1) parts.push_back(std::to_string(sides.size() - max_sides - 1) + " more values");
  if (!difference.has_majority()) return "the nodes disagree, with no majority. " + join(parts, "; ");
  const std::string others = "the other " + number_of(sides[0].nodes);
  return join(parts, "; ") +
         (status ? fmt::format(", on {} it {}", others, sides[0].value == "skipped" ? "was " : "")
                 : ", " + others + " have ") +
         clip(sides[0].value, 200);
}

std::string text_report(const Comparison& comparison, Terminal terminal) {
  Page page(terminal);
  page.put(headline_of(comparison), Ink::bold).end_line().gap();
  for (const Difference& difference : comparison.differences) page.paragraph(describe(difference));
  const auto tested = std::count_if(comparison.nodes.begin(), comparison.nodes.end(),
                                    [](const NodeReport& node) { return node.detail.empty(); });
  if (comparison.differences.empty() && tested > 1)
    page.paragraph(fmt::format("The {} nodes that were tested show no differences.", tested));
  put_absentees(page, comparison.nodes);
  put_faults(page, comparison.nodes, terminal);
  page.gap();
  for (const std::string& note : comparison.notes) page.put("note:", Ink::bold).pad_to(margin).paragraph(note);
  return std::string(trim_end(page.text())) + "\n";
}

std::string text_report(const JobReport& job, const Diagnosis& diagnosis, Terminal terminal) {
  const JobRecord& record = job.record;
  Page page(terminal);
  page.put("job:", Ink::bold).pad_to(margin);
  page.paragraph(fmt::format("{} {}{}{}.", record.id, state_in_words(record),
                             record.nodes.empty() ? "" : ", on " + listed(record.nodes),
                             record.restarts > 0 ? ", after " + counted(record.restarts, "requeue") : ""));
  // The host in Slurm's own notice is only the one that printed it, not the one that failed.
  if (diagnosis.origin && (diagnosis.origin->kind != EventKind::notice || diagnosis.origin->rank))
    page.pad_to(margin).paragraph(origin_in_words(job, diagnosis));
  if (!job.node.empty() && job.node != job.origin_node)
    page.pad_to(margin).paragraph("The node to look at is " + job.node + ".");
  for (const Xid& xid : job.xids) {
    page.put(&xid == job.xids.data() ? "xid:" : "", Ink::bold).pad_to(margin);
    page.paragraph(fmt::format("{} at {}: {}{}", xid.host, iso_time(xid.time), clip(xid.text, 200),
                               xid.ignored.empty() ? "" : " (not used as evidence: " + xid.ignored + ")"));
  }
  if (!job.command.empty()) {
    page.put("next:", Ink::bold).pad_to(margin);
    page.paragraph("To test " + job.node + ", load the job's environment and run this. It requests an allocation.");
    page.pad_to(margin + 2).put(job.command, Ink::cyan).end_line();
  }
  for (const std::string& note : record.notes) page.put("note:", Ink::bold).pad_to(margin).paragraph(note);
  return page.text();
}

std::string as_code_block(const std::string& text) {
  std::string block;
  for (const std::string_view line : split(trim_end(text), '\n')) block.append("    ").append(line).append("\n");
  return block;
}

}  // namespace checkfail
