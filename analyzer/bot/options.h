#pragma once

#include <string>
#include <vector>

#include "bot/tracker/tracker.h"

namespace checkfail::bot {

struct Options {
  bool help = false;
  bool version = false;
  std::string command;
  std::string operand;

  bool gitea = false;
  Connection connection;
  std::vector<std::string> repositories;
  std::string config;
  std::vector<std::string> rule_folders;
  std::string about;
  bool dry_run = false;

  std::string listen_host = "127.0.0.1";
  int listen_port = 8377;
  std::string state;
  std::string secret;

  std::int64_t limit = 0;  // 0 for no limit.
  bool attachments = true;
};

// Returns the options from the command line, the environment, and the token and secret files. Throws Error.
Options parse_options(const std::vector<std::string>& arguments);

std::string help_text(const std::string& command);

}  // namespace checkfail::bot
