#include "report/wording.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <map>

#include "text/ranks.h"
#include "text/strings.h"

namespace checkfail {
namespace {

constexpr std::size_t max_listed = 8;

std::string shortened(std::vector<std::string> items) {
  if (items.size() > max_listed) {
    items.resize(max_listed);
    items.emplace_back("...");
  }
  return join(items, ", ");
}

std::string cell(const std::optional<std::int64_t>& work) {
  return !work ? "?" : *work < 0 ? "none" : std::to_string(*work);
}

// Without a cause, whose code failed decides where to look.
std::string where_to_look(const Diagnosis& diagnosis) {
  const CodeOwner& owner = diagnosis.raised_by;
  const std::string name = describe_owner(owner);
  if (owner.kind == OwnerKind::project)
    return "It was raised at your own line: check the values there against the message.";
  if (owner.kind == OwnerKind::plugin)
    return fmt::format("It was raised in {}: update that or run without it, and search its issues for the message.",
                       name);
  if (name.empty()) {
    return diagnosis.origin->frames.empty()
               ? "The text has no stack for it: look for an earlier error in the program's full output."
               : "Search the issues of the project that the stack passes through for the message.";
  }
  if (owner.kind == OwnerKind::generated) return "It was raised in generated code: see which library calls that.";
  return fmt::format("It was raised in {}: {}search that project's issues for the message.", name,
                     diagnosis.user_frame ? "check what your line passes to it, then " : "");
}

}  // namespace

std::string title_of(const Cause& cause) {
  return cause.title.starts_with("the ") ? "T" + cause.title.substr(1) : cause.title;
}

std::string ownership_of(const Cause& cause) {
  if (cause.owner.empty()) return "";
  static const std::map<std::string, std::string> kinds{{"program", "a problem in the program or its data"},
                                                        {"environment", "an environment problem"},
                                                        {"hardware", "a hardware problem"},
                                                        {"scheduler", "the scheduler's decision"}};
  return kinds.at(cause.owner) + (cause.retry ? ", and retrying can help" : ", so retrying will not help");
}

std::string ownership_label(const Cause& cause) {
  return cause.confidence == Confidence::possible ? ", if that is the cause: " : ": ";
}

std::string side_note(const Cause& cause) {
  return fmt::format("{} ({}). The probes found this too, but it does not explain the error.", title_of(cause),
                     cause.id);
}

std::string next_steps_of(const Cause& cause) {
  std::vector<std::string> sentences;
  sentences.reserve(cause.next.size() + 1);
  for (const Fix& step : cause.next)
    sentences.push_back(step.command.empty() ? step.text : fmt::format("{} (`{}`)", step.text, step.command));
  if (!cause.decide.empty()) sentences.push_back(cause.decide);
  return join(sentences, " ");
}

std::string place_of(const Event& event) {
  if (event.file == "<output>" || event.from_status) return "";
  return event.file == "<stdin>" ? fmt::format("line {}", event.line) : fmt::format("{}:{}", event.file, event.line);
}

std::string describe_origin(const Event& origin) {
  std::vector<std::string> parts{place_of(origin)};
  if (!origin.source.empty()) parts.push_back(origin.source.substr(origin.source.find_last_of("/\\") + 1));
  if (origin.rank) parts.push_back("rank " + std::to_string(*origin.rank));
  if (origin.stall.contains("pid")) parts.push_back("process " + origin.process);
  if (!origin.host.empty()) parts.push_back("on " + origin.host);
  if (origin.ranks.size() > 1) {
    parts.push_back("(and " + counted(static_cast<std::int64_t>(origin.ranks.size()) - 1, "other rank") + ")");
  } else if (origin.count > 1) {
    parts.push_back(fmt::format("({} times)", origin.count));
  }
  std::erase(parts, "");
  return join(parts, "  ");
}

std::string describe_frame(const Frame& frame) {
  std::string place = frame.file.empty() ? frame.library.substr(frame.library.rfind('/') + 1) : frame.file;
  for (const std::string_view root : {"-packages/", "-packages\\"}) {
    if (const std::size_t at = place.rfind(root); at != std::string::npos) place.erase(0, at + root.size());
  }
  if (frame.line > 0) place += ":" + std::to_string(frame.line);
  if (place.empty() || frame.function.empty()) return place + frame.function;
  return frame.python ? place + " in " + frame.function : frame.function + " in " + place;
}

std::string describe_owner(const CodeOwner& owner) {
  if (owner.kind == OwnerKind::generated) return "generated code";
  if (owner.name.empty() || owner.kind == OwnerKind::project) return "";
  if (owner.kind == OwnerKind::plugin && !owner.name.starts_with("the ")) return "the plug-in " + owner.name;
  return owner.version.empty() ? owner.name : owner.name + " " + owner.version;
}

std::string label_of(Relation relation) {
  constexpr std::array labels{"then", "other", "survived", "clue", "harmless"};
  return labels.at(static_cast<std::size_t>(relation));
}

std::vector<StackLine> fold_stack(const Event& origin, std::size_t max_lines) {
  std::vector<StackLine> lines;
  bool key_seen = false;
  for (auto frame = origin.frames.begin(); frame != origin.frames.end();) {
    if (lines.size() == max_lines) {
      lines.push_back({"... " + counted(origin.frames.end() - frame + origin.frames_omitted, "more frame"), true});
      break;
    }
    if (frame->folded.empty()) {
      lines.push_back({describe_frame(*frame++), false, !key_seen});
      key_seen = true;
      continue;
    }
    const auto end =
        std::find_if(frame, origin.frames.end(), [&](const Frame& other) { return other.folded != frame->folded; });
    lines.push_back({"... " + counted(end - frame, frame->folded + " frame"), true});
    frame = end;
  }
  return lines;
}

std::string main_facts(const Diagnosis& diagnosis) {
  const std::array<std::pair<std::string_view, std::string>, 6> labels{{
      {"framework_version", diagnosis.framework + " "},
      {"python", "Python "},
      {"cuda", "CUDA "},
      {"cudnn", "cuDNN "},
      {"driver", "driver "},
      {"gpu", ""},
  }};
  std::vector<std::string> parts;
  parts.reserve(diagnosis.layers.size() + labels.size());
  for (const Layer& layer : diagnosis.layers) parts.push_back(layer.name);
  if (!diagnosis.framework.empty() && !diagnosis.facts.contains("framework_version"))
    parts.push_back(diagnosis.framework);
  for (const auto& [name, label] : labels) {
    if (const auto fact = diagnosis.facts.find(name); fact != diagnosis.facts.end())
      parts.push_back(label + fact->second.value);
  }
  return join(parts, ", ");
}

std::string describe_gpu(const Site& site) {
  if (site.bus.empty()) return site.card.empty() ? "" : "GPU " + site.card;
  return (site.card.empty() ? "the GPU" : "GPU " + site.card) + " at " + site.bus;
}

std::vector<std::vector<std::string>> rank_rows(const RankTable& table) {
  constexpr std::size_t max_rows = 12;
  std::map<std::vector<std::string>, std::vector<int>> alike;
  for (const RankWork& row : table.rows) {
    const std::string state = row.lagging ? "lagging" : row.timed_out ? "timed out" : "no timeout";
    const std::string waited = row.waited_in ? cell(row.waited_in) + " " + row.operation : row.operation;
    alike[{state, std::string(trim(waited)), cell(row.enqueued), cell(row.completed)}].push_back(row.rank);
  }
  std::vector<std::vector<std::string>> rows{{"ranks", "state", "waited in", "enqueued", "completed"}};
  for (const auto& [cells, ranks] : alike) {
    if (rows.size() > max_rows) {
      rows.push_back({"...", "", "", "", ""});
      break;
    }
    rows.push_back(cells);
    rows.back().insert(rows.back().begin(), ranges_of(ranks));
  }
  if (!table.silent.empty()) rows.push_back({ranges_of(table.silent), "silent", "", "?", "?"});
  if (!table.absent.empty()) rows.push_back({ranges_of(table.absent), "not in the input", "", "?", "?"});
  // Only NCCL prints the counters.
  if (std::ranges::none_of(table.rows, [](const RankWork& row) { return row.enqueued.has_value(); })) {
    for (std::vector<std::string>& row : rows) row.resize(3);
  }
  return rows;
}

std::vector<std::string> rank_sentences(const RankTable& table) {
  std::vector<int> lagging;
  for (const RankWork& row : table.rows) {
    if (row.lagging) lagging.push_back(row.rank);
  }
  const std::string hosts = table.suspect_hosts.empty() ? "" : " (on " + shortened(table.suspect_hosts) + ")";
  std::vector<std::string> sentences;
  if (!lagging.empty())
    sentences.push_back(
        fmt::format("Look at {}{}, which never enqueued the work that others waited in.", name_ranks(lagging), hosts));
  if (!table.silent.empty()) {
    sentences.push_back(fmt::format(
        "The input shows {}{}, but no timeout report from there. Such a rank hung, died or was stopped before it "
        "could report, unless that part of the output is missing.",
        name_ranks(table.silent), lagging.empty() ? hosts : ""));
  }
  if (!table.absent.empty()) {
    sentences.push_back("Nothing in the input is known to be from " + name_ranks(table.absent) +
                        ": either nothing was printed, or that output was not included.");
  }
  const bool missing = !table.silent.empty() || !table.absent.empty();
  if (missing && !table.whole_world)
    sentences.emplace_back("A rank outside the process group that timed out has nothing to report.");
  const auto has_numbers = [](const RankWork& row) { return row.waited_in || row.enqueued; };
  if (!table.compared && std::ranges::count_if(table.rows, has_numbers) > 1)
    sentences.emplace_back("The numbers are not compared, since they may count the work of different groups.");
  if (!table.world_size) {
    sentences.emplace_back("The log does not say how many ranks there are, so the one at fault may not be listed.");
  } else if (!missing && lagging.empty() && table.compared) {
    sentences.emplace_back(
        "Every rank reports and none is lagging: suspect mismatched collective calls, a GPU or a network link.");
  }
  if (table.clipped) sentences.emplace_back("Part of the input was left out, so some reports may be missing.");
  return sentences;
}

std::vector<ProbeResult> relevant_results(const Diagnosis& diagnosis) {
  const auto is_relevant = [&](const ProbeResult& result) {
    const auto rests_on_it = [&](const Cause& cause) {
      return std::ranges::any_of(cause.observations, [&](const std::string& name) {
        return result.observations.contains(name) || name == result.id + ".status";
      });
    };
    if (std::ranges::any_of(diagnosis.causes, rests_on_it)) return true;
    return went_wrong(result) && !diagnosis.causes.empty() &&
           std::ranges::count(diagnosis.causes[0].probes, result.id) > 0;
  };
  std::vector<ProbeResult> results;
  std::ranges::copy_if(diagnosis.probes.results, std::back_inserter(results), is_relevant);
  return results;
}

std::string probes_heading(const ProbeReport& probes) {
  const bool replayed = std::ranges::any_of(
      probes.results, [](const ProbeResult& result) { return result.observations.contains("deviceless.state"); });
  if (probes.match == EnvironmentMatch::elsewhere)
    return fmt::format("{}probes were not used: {}", replayed ? "cuDNN was asked without a GPU; other " : "",
                       probes.reason);
  if (probes.match == EnvironmentMatch::unknown)
    return fmt::format("probes{}, in {} ({} used as evidence)",
                       probes.environment.via.empty() ? " on this machine" : "", probes.environment.description,
                       replayed ? "only replay is" : "not");
  return "probes, in " + probes.environment.description;
}

std::vector<std::string> some_tests(const Diagnosis& diagnosis, std::size_t max_named) {
  const std::vector<std::string>& all = diagnosis.tests;
  const std::size_t named = all.size() <= max_named + 1 ? all.size() : max_named;
  std::vector<std::string> names(all.begin(), all.begin() + static_cast<std::ptrdiff_t>(named));
  if (named < all.size()) names.push_back(fmt::format("and {} more", all.size() - named));
  return names;
}

std::string next_step(const Diagnosis& diagnosis) {
  if (!diagnosis.next.empty()) return diagnosis.next;
  if (diagnosis.outcome == Outcome::unrecognized)
    return fmt::format(
        "No rule matches this error. {} If it recurs, `checkfail rules draft LOG` starts a rule for your project.",
        where_to_look(diagnosis));
  if (diagnosis.probes.match == EnvironmentMatch::same) return "";
  std::vector<std::string> ids;
  for (const Cause& cause : diagnosis.causes) {
    for (const std::string& id : cause.probes) {
      if (cause.confidence != Confidence::ruled_out && std::find(ids.begin(), ids.end(), id) == ids.end())
        ids.push_back(id);
    }
  }
  if (ids.empty()) return "";
  if (diagnosis.probes.match == EnvironmentMatch::unknown)
    return "If it crashed in this environment, add --probe to use the probes as evidence.";
  return fmt::format("On the machine where it crashed, pass this log to `checkfail --probe`. It runs the {}{}.",
                     ids.size() == 1 ? "probe " : "probes ", join(ids, ", "));
}

}  // namespace checkfail
