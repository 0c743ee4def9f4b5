#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/probe.h"

namespace checkfail {

// An Xid error that the NVIDIA driver wrote to the kernel log.
struct Xid {
  std::string host;
  std::int64_t time = 0;  // In seconds since 1970.
  std::string text;
  std::string bus;          // The GPU's PCI address.
  std::string ignored;      // Why it is not used as evidence about the job; empty if it is.
  std::optional<int> rank;  // The rank that used the GPU.
};

// Returns the Xids that the `host` probe found.
std::vector<Xid> xids_in(const std::vector<ProbeResult>& results, const std::string& host);

// Returns the Xid in a syslog or journalctl line, or nullopt if it has none. A date without a year is assumed to be
// within six months of `near`, and one without a time zone to be local.
std::optional<Xid> xid_in_line(std::string_view line, std::int64_t near);

// Returns the Xids in a syslog or journalctl file, plain or compressed, or nullopt if the path is not such a file.
std::optional<std::vector<Xid>> xids_in_system_log(const std::string& path, std::int64_t near);

}  // namespace checkfail
