#include "slurm/xids.h"

#include <array>
#include <cstdlib>
#include <filesystem>

#include "diagnose/sites.h"
#include "input/inputs.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/time.h"

namespace checkfail {
namespace {

constexpr std::size_t max_xids = 100000;
constexpr std::size_t max_line_bytes = 4096;
constexpr std::string_view marker = "NVRM: Xid";

const Pattern& system_line() {
  static const Pattern line(R"(^(?:\w{3} [ \d]\d |\d{4}-\d\d-\d\dT)[\d:]{8}(?:[.,]\d+)?)"
                            R"((?:Z|[+-]\d\d:?\d\d)? (?P<host>[\w.-]+) (?P<writer>[\w.@/-]+\[\d+\]|kernel): )");
  return line;
}

Xid make_xid(std::string_view host, std::int64_t time, std::string_view text) {
  static const Pattern card(R"(Xid \((?:PCI:)?([[:xdigit:]:.]+))");
  const Match match = card.find(text);
  return {std::string(host), time, std::string(trim(text)), match ? pci_address(match[1]) : ""};
}

// journalctl puts lines of its own, which begin with "--", before the first entry.
bool is_system_log(std::string_view start) {
  for (const std::string_view line : split(start, '\n')) {
    if (!line.empty() && !line.starts_with("-- ")) return system_line().matches(line);
  }
  return start.starts_with("-- ");
}

void read_xids(Source& source, std::int64_t near, std::vector<Xid>& xids) {
  std::string rest;
  std::array<char, 65536> block{};
  for (bool more = true; more;) {
    const std::size_t count = source.read(block.data(), block.size());
    more = count > 0;
    rest.append(block.data(), count);
    std::vector<std::string_view> lines = split(rest, '\n');
    const std::string unfinished(more ? lines.back().substr(0, max_line_bytes) : "");
    if (more) lines.pop_back();
    for (const std::string_view line : lines) {
      auto xid = xid_in_line(line.substr(0, max_line_bytes), near);
      if (!xid) continue;
      // A failing GPU can flood a log, and its first report is the informative one.
      if (xids.size() < max_xids) xids.push_back(std::move(*xid));
    }
    rest = unfinished;
  }
}

}  // namespace

std::vector<Xid> xids_in(const std::vector<ProbeResult>& results, const std::string& host) {
  std::vector<Xid> xids;
  for (const ProbeResult& result : results) {
    const auto found = result.observations.find("host.xids");
    if (found == result.observations.end()) continue;
    for (const std::string_view line : split(found->second, '\n')) {
      const std::size_t space = line.find(' ');
      const auto time = space == std::string_view::npos ? std::nullopt : to_integer(line.substr(0, space));
      if (time) xids.push_back(make_xid(host, *time, line.substr(space + 1)));
    }
  }
  return xids;
}

std::optional<Xid> xid_in_line(std::string_view line, std::int64_t near) {
  const std::size_t start = line.find(marker);
  const Match match = start == std::string_view::npos ? Match() : system_line().find(line);
  if (!match || match.named("writer") != "kernel") return std::nullopt;
  const auto time = parse_timestamp(line);
  return time ? std::optional(make_xid(match.named("host"), to_seconds(*time, Zone::local, near), line.substr(start)))
              : std::nullopt;
}

std::optional<std::vector<Xid>> xids_in_system_log(const std::string& path, std::int64_t near) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return std::nullopt;
  std::vector<Xid> xids;
  bool all_system_logs = true;
  const auto read = [&](const std::string&, Source& source) {
    all_system_logs = all_system_logs && is_system_log(source.peek(max_line_bytes));
    if (all_system_logs) read_xids(source, near, xids);
  };
  read_inputs({path}, {read, [](const std::string&) {}});
  return all_system_logs ? std::optional(xids) : std::nullopt;
}

}  // namespace checkfail
