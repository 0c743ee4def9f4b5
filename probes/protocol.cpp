#include "protocol.h"

#include <fcntl.h>
#include <unistd.h>

#include <nlohmann/json.hpp>

namespace probe {
namespace {

using Json = nlohmann::json;
using Strings = std::vector<std::string>;
using Values = std::map<std::string, std::string>;

void send(const Json& message) {
  // Libraries print on standard output, so results use descriptor 3. It is not open when the probe is run by hand.
  static const int channel = fcntl(3, F_GETFD) >= 0 ? 3 : STDOUT_FILENO;
  const std::string line = message.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
  for (std::size_t sent = 0; sent < line.size();) {
    const ssize_t count = write(channel, line.data() + sent, line.size() - sent);
    if (count < 0 && errno != EINTR) _exit(1);
    sent += count > 0 ? static_cast<std::size_t>(count) : 0;
  }
}

}  // namespace

std::string Request::argument(const std::string& name) const {
  const auto found = arguments.find(name);
  return found == arguments.end() ? "" : found->second;
}

Request parse_request(const std::string& text) {
  try {
    const Json json = Json::parse(text);
    if (json.at("schema") != 1)
      throw skipped("checkfail-probe is from a different release than checkfail; install both together");
    Request request{text, json.at("id"), json.value("arguments", Values()), json.value("python", ""),
                    json.value("program", "")};
    request.seconds = json.value("seconds", 0U);
    for (const Json& entry : json.value("frameworks", Json::array())) {
      Framework framework{entry.at("id"), {}, entry.value("loaders", Strings()), entry.value("preloads", Strings())};
      for (const Json& check : entry.value("checks", Json::array())) {
        framework.checks.push_back({check.at("file"), check.value("pattern", ""), check.value("needs", ""),
                                    check.value("section", ""), check.value("observe", Values())});
      }
      request.frameworks.push_back(std::move(framework));
    }
    return request;
  } catch (const Json::exception& error) {
    throw skipped(std::string("cannot parse the request: ") + error.what());
  }
}

void announce(const std::string& call) {
  send({{"call", call}});
}
void observe(const std::string& name, const std::string& value) {
  send({{"observe", name}, {"value", value}});
}
void conclude(const Verdict& verdict) {
  send({{"status", verdict.status}, {"detail", verdict.detail}});
}

}  // namespace probe
