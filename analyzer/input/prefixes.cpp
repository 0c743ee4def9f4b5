#include "input/prefixes.h"

#include "search/hosts.h"
#include "search/pattern_set.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// Groups: `writer` identifies the output stream, `rank` is global, `local` is a rank on one node, `host` names the
// node. `columns` is what may precede a timestamp.
PatternSet make_prefixes(const std::string& columns) {
  const std::vector<std::string> sources{
      R"(^\[rank(?P<rank>\d+)\]: ?)",                                                                // PyTorch
      R"(^\[(?:default|trainer|worker)(?P<local>\d+)\]:)",                                           // torchrun --tee
      R"(^(?:\w{3} \w{3} [ \d]\d [\d:]{8} \d{4})?\[(?:\d+,)?(?P<rank>\d+)\] ?<std(?:out|err)>: ?)",  // Open MPI,
                                                                                                     // Horovod
      R"(^(?P<writer>[\w-]+/\d+) \[(?P<local>\d+)\]:)",                                              // TorchX
      R"(^ {0,4}(?P<rank>\d{1,5}): )",                                                               // srun --label
      R"(^\((?P<writer>[\w.:<>\[\]() -]+ pid=\d+|pid=\w*|raylet|autoscaler)(?:, ip=(?P<host>[\d.]+))?\)(?: |$))",  // Ray,
                                                                                                                   // vLLM
      R"(^\[(?P<writer>pod/[^\] ]+)\] )",                                           // kubectl --prefix
      R"(^(?P<writer>[a-z][\w.-]*(?:[_-]\d+ +| {2,})|[a-z][a-z_-]+ )\|(?: |$))",    // Docker Compose
      R"(^\d{4}-\d\d-\d\dT[\d:.]+(?:Z|[+-]\d\d:\d\d) std(?:out|err) [FP](?: |$))",  // CRI
      R"(^(?:\w{3} [ \d]\d [\d:.]{8,15}|\d{4}-\d\d-\d\dT[\d:.+Z-]+) (?P<host>[\w.-]+) (?P<writer>[\w.@/-]+\[\d+\]|kernel):(?: |$))",  // journal
      "^" + columns + R"(\[?\d{4}-\d\d-\d\dT[\d:.]+Z\]?(?: |$))",  // GitHub Actions, Jenkins, docker --timestamps
      R"(^##\[(?:error|warning|group|debug)\])",
      R"(^#\d+ \d+\.\d+ )",                                              // BuildKit
      R"(^\[ *\d+\.\d{6}\] |^\[\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}\] )",  // dmesg
      R"(^(?P<host>\d{1,3}(?:\.\d{1,3}){3}|localhost|(?:node|worker|host|gpu|compute|ip|algo|nid|cn|dgx)[a-z-]*\d[\w.-]*):(?: |$))",  // pdsh
  };
  return PatternSet(sources, true);
}

// `gh run view --log` puts two columns first. Looking for them reads to the end of the line, and few lines have a tab.
const PatternSet& prefixes_for(std::string_view text) {
  if (contains(text, "\t")) {
    static const PatternSet with_columns = make_prefixes(R"((?:[^\t]+\t[^\t]+\t)?)");
    return with_columns;
  }
  static const PatternSet plain = make_prefixes("");
  return plain;
}

std::optional<int> small_number(std::string_view digits) {
  constexpr std::int64_t max_rank = 10000000;
  const auto number = to_integer(digits);
  return number && *number < max_rank ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

// TVM numbers its frames as srun numbers its tasks.
bool is_numbered_frame(std::string_view text) {
  static const Pattern frame(R"(^ +\d+: (?:[\w<>:*& ]*\w::[\w~]|_Z|0x|operator|[A-Za-z_]\w*$))");
  return frame.matches(text);
}

}  // namespace

bool has_stray_label(std::string_view text) {
  static const Pattern label(R"((?m)^ {0,4}\d{1,5}: )");
  const Match first = label.find(text);
  return first && !trim(text.substr(0, first.begin())).empty() && !label.find(text, first.end()) &&
         text.size() < max_label_search_bytes && !contains(text, "srun: ");
}

void strip_prefixes(Line& line, bool labels) {
  constexpr int max_prefixes = 8;
  std::string_view rest = line.text;
  bool global_rank = false;
  for (int stacked = 0; stacked < max_prefixes; ++stacked) {
    const PatternSet& prefixes = prefixes_for(rest);
    const std::vector<int> found = prefixes.matching(rest);
    if (found.empty() || is_numbered_frame(rest)) break;
    const Match match = prefixes[found.front()].take(rest);
    if (!labels && !match.named("rank").empty() && is_digit(trim(match[0]).front())) break;
    for (const std::string_view group : {"writer", "host", "local", "rank"}) {
      if (!match.named(group).empty()) line.stream.append(match.named(group)).append("/");
    }
    if (const auto rank = small_number(match.named("rank"))) {
      line.rank = rank;
      global_rank = true;
    } else if (const auto local = small_number(match.named("local")); local && !global_rank) {
      line.rank = local;
    }
    if (can_be_host(match.named("host"))) line.host = match.named("host");
    rest.remove_prefix(match.end());
  }
  line.text.erase(0, line.text.size() - rest.size());
}

std::optional<int> rank_of_file(std::string_view path) {
  static const Pattern ranked(
      R"((?:attempt_\d+/(?P<rank>\d+)/[^/]+|workerlog\.(?P<rank>\d+)|(?:^|[/._-])rank[._-]?(?P<rank>\d+)(?:[._-][^/]*|/[^/]+)?)$)");
  const Match match = ranked.find(path);
  return match ? small_number(match.named("rank")) : std::nullopt;
}

}  // namespace checkfail
