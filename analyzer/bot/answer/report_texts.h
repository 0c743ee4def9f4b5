#pragma once

#include <string>
#include <vector>

#include "bot/answer/thread.h"

namespace checkfail::bot {

struct NamedText {
  std::string name;
  std::string text;
};

struct Attachments {
  std::vector<NamedText> texts;    // Archives are unpacked.
  std::vector<std::string> notes;  // What was left out, and why.
  bool incomplete = false;         // Something failed that may work another time.
};

// What the reporter attached, within caps on number, size and time.
Attachments fetch_attachments(const Thread& thread, Tracker& tracker);

// The text and the reporter's comments, without the lines that they quote from other people's.
std::vector<NamedText> reporters_words(const Thread& thread);

}  // namespace checkfail::bot
