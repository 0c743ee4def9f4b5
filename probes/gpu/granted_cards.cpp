#include "gpu/granted_cards.h"

#include <re2/re2.h>

#include <algorithm>
#include <cstdlib>
#include <numeric>
#include <set>
#include <sstream>

namespace probe {
namespace {

using Cards = std::vector<Nvml::Card>;

bool is_numbered_by_bus(const Cards& all) {
  const char* order = std::getenv("CUDA_DEVICE_ORDER");
  if (order != nullptr && std::string_view(order) == "PCI_BUS_ID") return true;
  std::set<std::string> models;
  for (const Nvml::Card& card : all) {
    if (!card.lost) models.insert(card.name);
  }
  return models.size() <= 1;
}

// Any beginning of a UUID will do, if only one card has it.
std::optional<std::size_t> by_uuid(const std::string& start, const Cards& all) {
  const auto fits = [&](const Nvml::Card& card) { return card.uuid.starts_with(start); };
  if (std::count_if(all.begin(), all.end(), fits) != 1) return std::nullopt;
  return std::find_if(all.begin(), all.end(), fits) - all.begin();
}

}  // namespace

Grant granted_cards(const Nvml& nvml, const Cards& all) {
  const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
  if (visible == nullptr) {
    std::vector<std::size_t> indexes(is_numbered_by_bus(all) ? all.size() : 0);
    std::iota(indexes.begin(), indexes.end(), 0);
    return {all, true, indexes};
  }
  Grant grant;
  std::istringstream list(visible);
  for (std::string entry; std::getline(list, entry, ',');) {
    if (entry.starts_with("MIG-")) {
      const std::optional<Nvml::Card> instance = nvml.card_called(entry);
      // NVML does not know every spelling that CUDA takes.
      if (!instance && std::any_of(all.begin(), all.end(), [](const Nvml::Card& each) { return each.mig; }))
        return {{Nvml::Card()}, false};
      if (!instance) break;
      const auto is_it = [&](const Nvml::Card& other) { return other.uuid == instance->uuid; };
      if (std::none_of(grant.cards.begin(), grant.cards.end(), is_it)) grant.cards.push_back(*instance);
      continue;
    }
    std::optional<std::size_t> index;
    if (std::size_t number = 0; RE2::PartialMatch(entry, R"(^\s*\+?(\d+))", &number) && number < all.size()) {
      index = number;
      grant.identified = grant.identified && is_numbered_by_bus(all);
    } else if (entry.starts_with("GPU-")) {
      index = by_uuid(entry, all);
    }
    if (!index) break;  // As CUDA does, at the first entry that names no card.
    if (std::count(grant.indexes.begin(), grant.indexes.end(), *index) > 0) continue;
    grant.indexes.push_back(*index);
    grant.cards.push_back(all[*index]);
  }
  if (!grant.identified || grant.indexes.size() != grant.cards.size()) grant.indexes.clear();
  grant.identified = grant.identified || grant.cards.size() == all.size();
  return grant;
}

}  // namespace probe
