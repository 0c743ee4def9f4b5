#pragma once

#include <set>
#include <string>
#include <vector>

#include "diagnose/judgement.h"
#include "diagnose/origin.h"
#include "model/diagnosis.h"
#include "model/findings.h"
#include "rulebook/rules.h"

namespace checkfail {

// What was read from the environment that crashed.
struct Machine {
  std::optional<Inventory> packages;
  Values variables;  // Those that the rules ask about. An empty one is unset.
};

// The analysis of a log without probes. It points into the rulebook and the findings, which must outlive it.
class Analysis {
 public:
  Analysis(const Rulebook& book, const Findings& findings, Machine machine = {});
  Analysis(const Analysis&) = delete;
  Analysis& operator=(const Analysis&) = delete;

  const std::vector<Judgement>& judged() const { return judged_; }
  const Judgement* origin() const { return found_.origin ? &judged_[*found_.origin] : nullptr; }

  // Returns a scope with the log's facts, focused on the origin if there is one.
  Context context() const;

  // Where the origin ran.
  Site site() const;

  // The events since the job's last restart.
  std::vector<Judgement> last_attempt() const;

  // False if the origin was recognised by an untrusted rule, which must not trigger probes.
  bool is_trusted() const;

  // The probes that can decide the causes that the log leaves open.
  std::vector<std::string> wanted_probes() const;

  // Probe results affect confidence and order only if their match is EnvironmentMatch::same.
  // With `searching`, the fixes include those that only a trial can justify.
  Diagnosis conclude(ProbeReport probes = {}, bool searching = false) const;

 private:
  Facts derive_facts(const Values* observations, std::set<std::string, std::less<>>* globs_asked = nullptr) const;
  void locate(Diagnosis& diagnosis) const;

  const Rulebook& book_;
  const Findings& findings_;
  Machine machine_;
  Inventory logged_packages_;  // Used if the machine's are unknown.
  std::vector<const Values*> siblings_;
  const Event* traceback_ = nullptr;  // If the origin has no frames: the last event of its signature that has.
  std::string framework_;
  Facts facts_;
  std::set<std::string> seen_;
  std::vector<Judgement> judged_;
  OriginResult found_;
};

}  // namespace checkfail
