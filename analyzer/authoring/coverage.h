#pragma once

#include <string>
#include <vector>

#include "diagnose/judgement.h"
#include "rulebook/rules.h"

namespace checkfail {

// The parts of one rule that its examples have not reached. A pattern `a|b` counts as two, so that joining patterns
// hides none.
class Coverage {
 public:
  explicit Coverage(const std::vector<Pattern>& patterns);
  explicit Coverage(const Signature& signature);

  void reach(std::string_view text);
  void reach(const Judgement& judgement);

  // Returns "the pattern '...'" or "the case '...'" for each.
  std::vector<std::string> unreached() const;

 private:
  std::vector<Pattern> patterns_;
  std::vector<const Meaning*> cases_;
};

}  // namespace checkfail
