#include "packages/installers.h"

#include <fmt/format.h>

#include "text/strings.h"

namespace checkfail {
namespace {

using Kind = InstallStep::Kind;

// cmd.exe takes a single quote literally.
std::string quoted(const std::string& word, bool windows) {
  return windows && word != shell_quote(word) ? "\"" + word + "\"" : shell_quote(word);
}

std::string program_for(const InstallStep& step, const Inventory& inventory, const std::string& python) {
  const char* verb = step.kind != Kind::remove ? "install" : step.conda ? "remove --force" : "uninstall";
  if (step.conda) {
    const bool has_channel = step.kind != Kind::remove && !inventory.channel.empty();
    return fmt::format("{} {} -y -p {}{}", shell_path(inventory.conda), verb, shell_path(inventory.prefix),
                       has_channel ? " -c " + shell_quote(inventory.channel) : "");
  }
  if (inventory.pip == "uv")
    return fmt::format("uv pip {}{}", verb, inventory.python.empty() ? "" : " --python " + python);
  return fmt::format("{} -m pip {}{}", python, verb, step.kind == Kind::remove ? " -y" : "");
}

}  // namespace

std::vector<std::string> arguments_of(const InstallStep& step) {
  std::vector<std::string> words;
  if (step.kind == Kind::reinstall) words.emplace_back("--force-reinstall");
  if (step.kind == Kind::reinstall && !step.conda) words.emplace_back("--no-deps");
  for (const Requirement& requirement : step.requirements) words.push_back(requirement.text());
  words.insert(words.end(), step.options.begin(), step.options.end());
  return words;
}

std::string command_for(const std::vector<InstallStep>& steps, const Inventory& inventory, bool windows) {
  std::string python = inventory.python.empty() ? "python" : shell_path(inventory.python);
  std::vector<std::string> commands;
  if (inventory.externally_managed) {
    commands.push_back(python + " -m venv --system-site-packages .venv && . .venv/bin/activate");
    python = "python";
  } else if (inventory.pip == "ensurepip" && !steps[0].conda) {
    commands.push_back(python + " -m ensurepip");
  }
  for (const InstallStep& step : steps) {
    std::string command = program_for(step, inventory, python);
    for (const std::string& word : arguments_of(step)) command += " " + quoted(word, windows);
    for (const std::string& name : step.unknown_pins) {
      command += fmt::format(R"sh( "{0}==$({1} -c 'import importlib.metadata as m; print(m.version("{0}"))')")sh", name,
                             python);
    }
    commands.push_back(std::move(command));
  }
  return join(commands, " && ");
}

std::string uv_add_command(const InstallStep& step, const std::string& project) {
  std::string command = "uv add --project " + shell_path(project);
  for (const std::string& word : arguments_of(step)) command += " " + shell_quote(word);
  return command;
}

std::string conda_name_of(const std::string& package, const Inventory& inventory, const LookUp& look_up) {
  if (const Distribution* installed = inventory.find(package)) return installed->conda_name;
  return look_up("conda-package", package).value_or("");
}

}  // namespace checkfail
