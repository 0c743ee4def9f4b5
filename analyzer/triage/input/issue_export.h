#pragma once

#include "input/source.h"
#include "triage/input/submission.h"

namespace checkfail::triage {

constexpr int export_schema = 1;

// Returns the text if it is an http or https URL that is safe to link to, and otherwise an empty string.
std::string web_address(const std::string& text);

// Whether the text is issues as `gh issue list --json` or `checkfail-bot export` write them, and not a log in JSON.
// It only peeks.
bool is_issue_export(Source& text);

// Submits each issue's title, body, attachments and reporter's comments as one report. `file` is the export's own
// heading. A damaged record goes to `receiver.complain`; a newer schema throws Error.
void read_issue_export(const Heading& file, Source& text, const Receiver& receiver);

}  // namespace checkfail::triage
