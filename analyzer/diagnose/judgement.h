#pragma once

#include <string>
#include <vector>

#include "model/diagnosis.h"
#include "model/event.h"
#include "rulebook/context.h"
#include "rulebook/rules.h"

namespace checkfail {

// How the rules classify one event.
struct Judgement {
  const Event* event = nullptr;
  const Signature* signature = nullptr;  // Null if none recognises it.
  const Meaning* special = nullptr;      // The signature's case that holds, if one does.
  Values captures;
  std::string matched;  // The part of the message that the signature matched.
  Role role = Role::origin;
  std::vector<std::string> causes;  // Best first.
  bool likely = false;              // Whether the first cause is likely.
  Ending ending = Ending::crashed;  // How the run ended, if this is its origin.
  bool of_side_process = false;     // It is in the log of a tool's helper, and not the job's.
  bool lacks_input = false;         // Its cause is one that an earlier command's death can bring about.
  // Signatures that match equally well but mean something else. No rule says which is right, so nothing is likely.
  std::vector<const Signature*> rivals;

  bool specific() const { return signature != nullptr && !signature->generic; }
  // A line that matches a signature's patterns, but not its condition.
  bool is_nothing() const { return signature == nullptr && event->kind == EventKind::line; }
  std::string signature_id() const { return signature != nullptr ? signature->id : ""; }
};

// The result does not depend on the order of the rules.
Judgement judge(const Event& event, Context context);

// Returns `context` focused on the judged event.
Context focus(Context context, const Judgement& judgement);

// The sentences that say what the event means, those of its case first.
std::vector<std::string> explanation(const Judgement& judgement, const Context& context);

// Returns the first of them if it was written to stand alone; otherwise empty.
std::string opening_sentence(const Judgement& judgement, const Context& context);

}  // namespace checkfail
