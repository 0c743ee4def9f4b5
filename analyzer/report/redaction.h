#pragma once

#include <string>
#include <string_view>

namespace checkfail {

// The text with home folders as "~" (this user's too, wherever it is), the owner of a scratch folder as "[user]", and
// without access tokens, private keys, passwords, credentials and signatures in URLs, and e-mail addresses. Lines keep
// their numbers. Redact before clipping: half a secret is not recognised.
// Thread-safe, and redacting twice changes nothing more.
std::string redact(std::string_view text);

struct RedactedCommand {
  std::string text;
  bool runs = true;  // False if it lost something that the reader must put back.
};

// The same for a shell command. A home folder becomes $HOME, since "~" does not expand in quotes or within a word.
RedactedCommand redact_command(std::string_view command);

}  // namespace checkfail
