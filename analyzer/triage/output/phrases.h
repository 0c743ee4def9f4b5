#pragma once

#include <string>
#include <vector>

#include "triage/groups.h"

// The phrases that triage's outputs share. They contain text from reports, which each format must escape.

namespace checkfail::triage {

std::string totals_of(const Triage& triage);    // "240 reports: 224 failures of 57 causes, ...".
std::string date_caveat(const Triage& triage);  // Empty unless some dates are only file modification times.
std::string confidence_of(const Group& group);  // "likely", or "3 likely, 1 possible".
std::string period_of(const Group& group);      // "2025-01-03 to 2025-02-11"; empty if undated.
std::string owner_of(const CauseGroup& cause);  // "hardware; a retry can help".

// "Since 2025-03-01. Against the baseline: 2 new groups, 5 known, 1 gone. ...". Empty if there is nothing to say.
std::string changes_of(const Triage& triage);
std::string status_of(const CauseGroup& cause);  // "new", "2 new, 1 returned" or "known"; may be empty.
std::string identity_of(
    const CrashGroup& crash);  // After its id: " (weak)", " (38 fingerprints)", or an event's only one.
std::string return_of(const CrashGroup& crash);        // "2 reports since #17 was closed on 2025-03-01".
std::string change_of(const history::Change& change);  // "pull request #18", "commit 1a2b3c4".

// The `most` largest groups of a cause, and every other that is new, has returned or has an answer for an open issue.
std::vector<const CrashGroup*> crashes_to_show(const CauseGroup& cause, std::size_t most);

// The nodes that stand out, and then those with the most failures.
std::vector<const NodeRecord*> nodes_to_show(const Triage& triage);

// "PyTorch (3), JAX", "CUDA 12.1": frameworks, versions and GPUs, the commonest few of each.
std::vector<std::string> setup_of(const Group& group);

// A fingerprint's traits that its cause does not show already.
std::vector<const Trait*> own_traits(const Group& fingerprint, const CauseGroup& cause);

// The command that drafts a signature for an unrecognized group; empty if its reports cannot be read again.
std::string draft_command(const Group& fingerprint);

}  // namespace checkfail::triage
