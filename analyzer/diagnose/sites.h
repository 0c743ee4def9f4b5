#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "diagnose/judgement.h"
#include "model/diagnosis.h"

namespace checkfail {

// Where a job's ranks ran, according to its log. A rank with conflicting information has no site.
struct Sites {
  std::map<int, Site> of_rank;
  int largest_group = 0;  // The most ranks that any communicator is said to have.
};

Sites find_sites(const std::vector<Judgement>& judged, const Rulebook& book);

// Returns the origin's global rank, or nullopt if unknown. A launcher's first message has only the local rank.
std::optional<int> global_rank(const Judgement& origin, const std::vector<Judgement>& judged, const Rulebook& book);

Site site_of(const Judgement& origin, const std::vector<Judgement>& judged, const Rulebook& book);

// "0000:3b:00" from the kernel's "0000:3B:00.0" or from the packed "3b000". Empty for anything else.
std::string pci_address(std::string_view text);

}  // namespace checkfail
