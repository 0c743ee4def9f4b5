#pragma once

#include <array>
#include <string>
#include <vector>

#include "bot/tracker/tracker.h"

namespace checkfail::bot {

struct Call {
  std::string method = "GET";
  std::string path;   // Relative to the API root, including the query.
  std::string needs;  // The required permission, as the tracker names it.
  std::string body;   // JSON.
  std::string accept = "application/json";
  bool search = false;  // Searches have their own rate limit, and are not worth waiting for.
};

// Calls a REST API as GitHub's documentation asks: one request at a time, a pause between writes, none while a rate
// limit lasts. A call that is safe to repeat is retried. The token goes to the API's origin and nowhere else.
class ApiClient {
 public:
  ApiClient(Url root, std::vector<std::string> headers, const Connection& connection, Shutdown& shutdown);

  // Returns a 2xx reply, or throws TrackerError.
  Reply call(const Call& call);

  // Calls `take` with each page of a list, until it returns false.
  void each_page(const Call& call, const std::function<bool(const std::string& body)>& take);

 private:
  Reply call_at(Url url, const Call& call);
  void wait_for_turn(const Call& call);
  bool note_limits(const Call& call, const Reply& reply);

  Url root_;
  std::vector<std::string> headers_;
  const Connection& connection_;
  Shutdown& shutdown_;
  Http http_;
  std::array<Clock::time_point, 2> not_before_{};  // For other calls, and for searches.
  Clock::time_point next_write_{};
  int unexplained_limits_ = 0;
};

}  // namespace checkfail::bot
