#pragma once

#include <map>
#include <string>
#include <vector>

// The child's side of the probe protocol, which docs/probes.md describes.

namespace probe {

struct BuildCheck {
  std::string file;
  std::string pattern;
  std::string needs;
  std::string section;
  std::map<std::string, std::string> observe;
};

struct Framework {
  std::string id;
  std::vector<BuildCheck> checks;
  std::vector<std::string> loaders;
  std::vector<std::string> preloads;
};

struct Request {
  std::string text;  // The original JSON.
  std::string id;
  std::map<std::string, std::string> arguments;
  std::string python;
  std::string program;
  std::vector<Framework> frameworks;
  unsigned seconds = 0;

  std::string argument(const std::string& name) const;  // Empty if absent.
};

// A probe's result. Probes return one, or throw one from a nested call.
struct Verdict {
  std::string status;
  std::string detail;
};

inline Verdict passed(std::string detail) {
  return {"passed", std::move(detail)};
}
inline Verdict failed(std::string detail) {
  return {"failed", std::move(detail)};
}
inline Verdict skipped(std::string detail) {
  return {"skipped", std::move(detail)};
}

// Throws a Verdict for a request that it cannot parse.
Request parse_request(const std::string& text);

// Each line is written immediately, so that it survives a crash. Announce every call that may not return.
void announce(const std::string& call);
void observe(const std::string& name, const std::string& value);
void conclude(const Verdict& verdict);

}  // namespace probe
