#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "bot/answer/project.h"
#include "bot/tracker/tracker.h"

namespace checkfail::bot {

// An issue and its comments, as they are now.
struct Thread {
  Issue issue;
  std::vector<Post> others;  // Oldest first, like the bot's own.
  std::vector<Post> own;     // Identified by marker and author. Several are left only by a race.
};

Thread read_thread(Tracker& tracker, const IssueId& id);
Thread with_comments(Tracker& tracker, Issue issue);

// Whether anything that the bot's answer depends on differs.
bool has_moved(const Thread& before, const Thread& after);

// Returns the hidden first line of the bot's comment, which holds the format version and the fingerprint.
std::string marker(const std::string& fingerprint);
bool has_marker(std::string_view body);
bool has_newer_marker(std::string_view body);
std::string fingerprint_in_marker(std::string_view body);

// Whether its first or last line is "/checkfail".
bool is_command(std::string_view body);

bool is_bot(const Post& post, const Project& project);

struct ResponsePolicy {
  std::string stand_down;  // Why the bot must skip the issue; empty if it may respond.
  bool invited = false;    // The latest maintainer comment is /checkfail.
};

// `commanded` means that /checkfail triggered this run. Only then may the bot respond on a closed issue.
ResponsePolicy response_policy(const Thread& thread, bool commanded, const Project& project, Tracker& tracker);

// Returns what decides whether and how the issue was solved. For an open issue it makes no request.
history::IssueHistory read_history(const Thread& thread, const Settings& settings, Tracker& tracker);

}  // namespace checkfail::bot
