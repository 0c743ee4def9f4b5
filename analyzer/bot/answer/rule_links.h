#pragma once

#include <set>
#include <string>
#include <string_view>

#include "model/diagnosis.h"
#include "rulebook/rules.h"

namespace checkfail::bot {

// The URLs, Markdown links and issue numbers that a project has written out in its own rules for a diagnosis. One that
// a placeholder completes is not among them, so a log cannot make a link.
class RuleLinks {
 public:
  RuleLinks(const Diagnosis& diagnosis, const Rulebook& book);

  // As markdown::prose() and markdown::fix(), but with those links live.
  std::string prose(std::string_view text) const;
  std::string fix(Fix fix) const;

 private:
  void take_from(const Template& text);

  std::set<std::string, std::less<>> links_;
};

}  // namespace checkfail::bot
