#include "probing/launch/overlay.h"

#include <algorithm>

#include "probing/launch/child.h"
#include "text/json.h"
#include "text/strings.h"

namespace checkfail {
namespace {

// A framework's wheels are gigabytes.
constexpr std::chrono::minutes overlay_time_limit(20);

std::string overlay_request(const OverlayRequest& request, const Inventory& inventory) {
  OrderedJson imports = OrderedJson::array();
  for (const Import& import : request.imports) {
    std::vector<std::string> words{import.module};
    words.insert(words.end(), import.names.begin(), import.names.end());
    imports.push_back(words);
  }
  const InstallStep step = request.step.value_or(InstallStep());
  std::vector<std::string> index;
  if (step.conda && !inventory.channel.empty()) index = {"-c", inventory.channel};
  const auto option = std::ranges::find(step.options, "--extra-index-url");
  if (option != step.options.end()) index = {*option, *(option + 1)};
  return to_text({{"installer", step.conda ? inventory.conda : inventory.pip},
                  {"arguments", arguments_of(step)},
                  {"index", index},
                  {"imports", imports}});
}

}  // namespace

OverlayResult run_overlay(const OverlayRequest& request, const Inventory& inventory, const Environment& environment) {
  if (!environment.via.empty()) return {.output = "it cannot be done through --via; run checkfail in that environment"};
  if (inventory.externally_managed || (request.step && !request.step->conda && inventory.pip == "ensurepip"))
    return {.output = "this Python has no installer that may change it"};
  const ChildResult child =
      run_child({.command = {environment.python, "-I", "-B", "-c", std::string(overlay_script()[0].second),
                             overlay_request(request, inventory)},
                 .environment = environment.variables,
                 .time_limit = overlay_time_limit,
                 .max_channel_bytes = 16UL << 20U,
                 .grace = std::chrono::seconds(20)});
  const Json answer = Json::parse(child.channel, nullptr, false);
  if (child.end == ChildResult::End::timed_out) return {.output = "it took more than 20 minutes"};
  if (!answer.is_object()) return {.output = std::string(split(trim(child.output), '\n').back())};

  OverlayResult result{
      .status = answer.contains("refused") ? OverlayResult::Status::refused : OverlayResult::Status::installed,
      .output = text_at(answer, "output")};
  if (answer.contains("failed")) result.failed_import = answer["failed"].get<std::size_t>();
  for (const Json& entry : answer.value("installed", Json::array())) {
    result.installed.push_back({.name = normal_name(text_at(entry, "name")),
                                .version = text_at(entry, "version"),
                                .declared = entry["requires"].get<std::vector<std::string>>()});
  }
  return result;
}

}  // namespace checkfail
