#include "probing/launch/probe_runner.h"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>

#include "probing/launch/child.h"
#include "probing/launch/environment.h"
#include "probing/launch/via.h"
#include "text/json.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail {
namespace {

std::string encode(const ProbeRequest& request, const Environment& environment, std::chrono::seconds time_limit) {
  OrderedJson frameworks = OrderedJson::array();
  for (const FrameworkFiles& framework : request.frameworks) {
    OrderedJson checks = OrderedJson::array();
    for (const BuildCheck& check : framework.checks) {
      checks.push_back({{"file", check.file},
                        {"pattern", check.pattern},
                        {"needs", check.needs},
                        {"section", check.section},
                        {"observe", check.observe}});
    }
    frameworks.push_back(
        {{"id", framework.id}, {"checks", checks}, {"loaders", framework.loaders}, {"preloads", framework.preloads}});
  }
  const OrderedJson json{{"schema", 1},
                         {"id", request.id},
                         {"arguments", request.arguments},
                         {"python", environment.python},
                         {"program", environment.program},
                         {"frameworks", frameworks},
                         {"seconds", time_limit.count()}};
  return to_text(json);
}

// What a library printed just before it crashed often explains the crash.
std::string last_words(const std::string& output) {
  const std::string text = collapse_space(output);
  return text.empty() ? "" : ": " + clip(text, 400);
}

}  // namespace

std::string find_probe_program() {
  std::error_code error;
  const std::filesystem::path beside =
      std::filesystem::read_symlink("/proc/self/exe", error).parent_path() / "checkfail-probe";
  return !error && is_executable(beside) ? beside.string() : find_on_path("checkfail-probe");
}

ProbeResult run_probe(const std::string& program, const ProbeRequest& request, const Environment& environment,
                      std::chrono::seconds time_limit) {
  ProbeResult result{request.id};
  if (program.empty()) {
    result.detail = "checkfail-probe was not found; install it in the same directory as checkfail";
    return result;
  }
  ChildRequest launch{{program, encode(request, environment, time_limit)}, request.environment, time_limit};
  launch.max_channel_bytes = 16UL << 20U;  // The inventory of a thousand packages takes more than a megabyte.
  launch.environment.insert(environment.variables.begin(), environment.variables.end());
  const ChildResult child = environment.via.empty() ? run_child(launch) : run_child_via(environment.via, launch);

  std::string during;
  std::optional<ProbeStatus> status;
  for (const std::string_view line : split(child.channel, '\n')) {
    const Json message = Json::parse(line, nullptr, false);
    if (!message.is_object()) continue;
    if (message.contains("call")) during = " in " + text_at(message, "call");
    if (message.contains("observe")) result.observations[text_at(message, "observe")] = text_at(message, "value");
    if (message.contains("status")) {
      status = probe_status_named(text_at(message, "status"));
      result.detail = text_at(message, "detail");
    }
  }

  if (status) {
    result.status = *status;
  } else if (child.end == ChildResult::End::disconnected) {
    result.observations.clear();
    result.detail = "the connection to that environment was lost" + during + last_words(child.output);
  } else if (child.end == ChildResult::End::not_started) {
    result.detail = fmt::format("cannot start {}: {}", program, std::strerror(child.code));
  } else if (child.end == ChildResult::End::exited && during.empty() && result.observations.empty()) {
    result.detail = "the probe could not start" + last_words(child.output);
  } else if (child.end == ChildResult::End::timed_out) {
    result.status = ProbeStatus::timed_out;
    result.detail = fmt::format("hung{}, and was stopped after {}", during, counted(time_limit.count(), "second"));
  } else {
    const bool signalled = child.end == ChildResult::End::signalled;
    result.status = ProbeStatus::crashed;
    result.detail = (signalled ? fmt::format("died of signal {} ({})", child.code, strsignal(child.code))
                               : "exited with status " + std::to_string(child.code)) +
                    during + last_words(child.output);
  }
  return result;
}

}  // namespace checkfail
