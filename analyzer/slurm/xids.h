#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/probe.h"

namespace checkfail {

// A report of NVIDIA's driver in a kernel's log.
struct Xid {
  std::string host;
  std::int64_t time = 0;  // In seconds since 1970.
  std::string text;
  std::string bus;          // Its card's PCI address.
  std::string ignored;      // Why it is not taken as evidence about the job; empty if it is.
  std::optional<int> rank;  // The one that used the card.
};

// Those that the probe `host` read.
std::vector<Xid> xids_in(const std::vector<ProbeResult>& results, const std::string& host);

// From a line of syslog or journalctl. A date without a year is taken to be within half a year of `near`, and one
// without a zone to be local.
std::optional<Xid> xid_in_line(std::string_view line, std::int64_t near);

// Nothing if the path is not a file of syslog or journalctl, plain or compressed.
std::optional<std::vector<Xid>> xids_in_system_log(const std::string& path, std::int64_t near);

}  // namespace checkfail
