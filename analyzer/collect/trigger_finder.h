#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "collect/fact_reader.h"
#include "input/scanner.h"
#include "rulebook/matcher.h"

namespace checkfail {

// Finds the places in a block that the parsers or the fact reader must see.
class TriggerFinder {
 public:
  TriggerFinder(const Matcher& matcher, const FactReader& facts) : matcher_(matcher), facts_(facts) {}
  ~TriggerFinder();
  TriggerFinder(const TriggerFinder&) = delete;
  TriggerFinder& operator=(const TriggerFinder&) = delete;

  std::vector<Trigger> find(std::string_view block);

 private:
  // A word such as "cuda" can be on every line of a log. Its patterns are then tried on the raw line first.
  struct Gate {
    std::int64_t hits = 0;
    std::size_t patterns = 0;  // How many patterns were unspent when `any` was built.
    std::optional<Pattern> any;
    bool usable = false;
    bool idle = false;  // No pattern needs the literal any more.
  };

  bool passes(std::size_t literal, std::size_t unspent, bool window, std::string_view block, std::size_t offset);

  const Matcher& matcher_;
  const FactReader& facts_;
  std::vector<Gate> gates_;        // By literal.
  std::vector<std::size_t> idle_;  // Literals to mute once their hits have cost as much as muting does.
  std::int64_t idle_hits_ = 0;
  bool muted_any_ = false;
};

}  // namespace checkfail
