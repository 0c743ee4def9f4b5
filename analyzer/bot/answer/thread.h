#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/answer/settings.h"
#include "bot/tracker/tracker.h"

namespace checkfail::bot {

// An issue and its comments, as they are now.
struct Thread {
  Issue issue;
  std::vector<Post> others;  // Oldest first, like the bot's own.
  std::vector<Post> own;     // By marker and author. More than one is left over from a race.
};

Thread read_thread(Tracker& tracker, const IssueId& id);

// Whether anything that the bot's answer depends on differs.
bool has_moved(const Thread& before, const Thread& after);

// The first line of the bot's comment, which no tracker shows. It holds the format's version and the fingerprint.
std::string marker(const std::string& fingerprint);
bool has_marker(std::string_view body);
bool has_newer_marker(std::string_view body);
std::string fingerprint_in_marker(std::string_view body);

// Whether its first or last line is "/checkfail".
bool is_command(std::string_view body);

bool is_bot(const Post& post, const Settings& settings);

struct ResponsePolicy {
  std::string stand_down;  // Why the bot must leave the issue alone; empty if it need not.
  bool invited = false;    // The maintainers' last word is the command.
};

// `commanded` says that the command is what set the bot going, which alone lets it onto a closed issue.
ResponsePolicy response_policy(const Thread& thread, bool commanded, const Settings& settings, Tracker& tracker);

}  // namespace checkfail::bot
