#pragma once

#include <string>
#include <vector>

#include "bot/answer/thread.h"

namespace checkfail::bot {

struct NamedText {
  std::string name;
  std::string text;
  std::size_t post = 0;  // Which of the reporter's posts it is, or is attached to. The body is 0.
};

struct Attachments {
  std::vector<NamedText> texts;    // Archives are unpacked.
  std::vector<std::string> notes;  // What was left out, and why.
  bool incomplete = false;         // A download failed with a transient error.
};

// Downloads the reporter's attachments, within limits on count, size and time. Failures are returned as notes.
Attachments fetch_attachments(const Thread& thread, Tracker& tracker);

// Returns the body and the reporter's comments, without lines quoted from other people's comments.
std::vector<NamedText> reporters_words(const Thread& thread);

}  // namespace checkfail::bot
