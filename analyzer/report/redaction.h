#pragma once

#include <string>
#include <string_view>

namespace checkfail {

// Returns the text with home directories as "~" (including this user's, wherever it is), the owner of a scratch
// directory as "[user]", and without access tokens, private keys, passwords, credentials and signatures in URLs, and
// email addresses. Line numbers are preserved. Redact before clipping: half a secret is not recognised. Thread-safe and
// idempotent.
std::string redact(std::string_view text);

// The same for text that may already be clipped: the partial words on both sides of a cut are removed too.
std::string redact_clipped(std::string_view text);

struct RedactedCommand {
  std::string text;
  bool runs = true;  // False if the reader must restore a redacted value.
};

// The same for a shell command. A home directory becomes $HOME, since "~" does not expand in quotes or within a word.
RedactedCommand redact_command(std::string_view command);

}  // namespace checkfail
