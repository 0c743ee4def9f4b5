#include "bot/tracker/api_client.h"

#include <fmt/format.h>

#include <algorithm>
#include <ctime>

#include "bot/log.h"
#include "search/pattern.h"
#include "text/strings.h"
#include "text/utf8.h"

namespace checkfail::bot {
namespace {

using Kind = TrackerError::Kind;
using std::chrono::seconds;

constexpr int max_tries = 4;
constexpr int max_redirects = 3;

std::string message_in(const Reply& reply) {
  static const Pattern message(R"re("message"\s*:\s*"((?:[^"\\]|\\.)*)")re");
  const Match match = message.find(reply.body);
  return match ? ", " + clip(loggable(match[1]), 300) : "";
}

// Times are measured against the server's clock, since ours may be off.
std::optional<seconds> until(std::optional<std::int64_t> time, const Reply& reply) {
  if (!time || *time < 0) return std::nullopt;
  return seconds(*time - parse_http_date(reply.header("date")).value_or(std::time(nullptr)) + 1);
}

std::optional<seconds> retry_after(const Reply& reply) {
  const std::string text = reply.header("retry-after");
  if (const auto count = to_integer(text)) return seconds(*count);
  return until(parse_http_date(text), reply);
}

TrackerError failure_of(const Call& call, const Url& url, const Reply& reply, bool limited, bool has_token) {
  const std::string what = fmt::format("{} {}{}: ", call.method, url.origin, url.path);
  if (reply.status == 0) return {Kind::passing, what + reply.failure};
  const std::string said = fmt::format("{}status {}{}", what, reply.status, message_in(reply));
  if (limited || reply.status >= 500 || reply.status == 408) return {Kind::passing, said};
  const std::string remedy =
      has_token ? "the token needs " + call.needs : "set CHECKFAIL_TOKEN to one with " + call.needs;
  if (reply.status == 401 && has_token)
    return {Kind::refused, said + "; the token is wrong or has expired: use one with " + call.needs};
  if (reply.status == 401 || reply.status == 403) return {Kind::refused, said + "; " + remedy};
  if (reply.status == 404) return {Kind::missing, fmt::format("{}; if it exists, {} on this repository", said, remedy)};
  return {reply.status == 410 ? Kind::missing : Kind::invalid, said};
}

}  // namespace

ApiClient::ApiClient(Url root, std::vector<std::string> headers, const Connection& connection, Shutdown& shutdown)
    : root_(std::move(root)), headers_(std::move(headers)), connection_(connection), shutdown_(shutdown) {}

void ApiClient::wait_for_turn(const Call& call) {
  const Clock::time_point open = not_before_.at(call.search ? 1 : 0);
  const seconds wait = std::chrono::ceil<seconds>(open - Clock::now());
  const std::string words = fmt::format("the tracker asks for a pause of {} s", wait.count());
  if (wait > (call.search ? std::min(seconds(5), connection_.patience) : connection_.patience))
    throw TrackerError(Kind::passing, words + " (a rate limit); try again after that");
  if (wait > seconds(0)) log(words);
  if (!shutdown_.sleep_until(call.method == "GET" ? open : std::max(open, next_write_)))
    throw TrackerError(Kind::passing, "the server is stopping");
}

// Returns whether the request was rejected by a rate limit, and so had no effect.
bool ApiClient::note_limits(const Call& call, const Reply& reply) {
  const auto hold = [&](bool search, seconds wait) {
    Clock::time_point& time = not_before_.at(search ? 1 : 0);
    time = std::max(time, Clock::now() + std::clamp(wait, seconds(0), seconds(24 * 3600)));
  };
  const auto reset = reply.header("x-ratelimit-remaining") == "0"
                         ? until(to_integer(reply.header("x-ratelimit-reset")), reply)
                         : std::nullopt;
  if (reset) hold(call.search, *reset);
  std::optional<seconds> pause = reply.status >= 400 ? retry_after(reply) : std::nullopt;
  const bool says_so = reply.status == 403 && contains(lowered(reply.body), "rate limit");
  const bool limited = reply.status == 429 || (reply.status == 403 && (pause || reset || says_so));
  if (limited && !pause && !reset) pause = seconds(60) * (1U << std::min(unexplained_limits_++, 5));
  if (reply.ok()) unexplained_limits_ = 0;
  for (const bool search : {false, true}) {
    if (pause) hold(search, *pause);
  }
  return limited;
}

Reply ApiClient::call_at(Url url, const Call& call) {
  Request request{call.method, std::move(url), headers_, call.body};
  request.headers.push_back("Accept: " + call.accept);
  if (!call.body.empty()) request.headers.emplace_back("Content-Type: application/json");
  for (int tries = 1, redirects = 0;;) {
    wait_for_turn(call);
    Reply reply = http_.send(request);
    if (call.method != "GET") next_write_ = Clock::now() + connection_.write_pause.value_or(seconds(0));
    const bool limited = note_limits(call, reply);
    if (reply.ok()) return reply;
    if (reply.redirects()) {
      const std::optional<Url> next = parse_url(reply.header("location"), &request.url);
      if (!next || next->origin != root_.origin || ++redirects > max_redirects) {
        throw TrackerError(Kind::refused, request.url.origin + request.url.path +
                                              " redirects away from the tracker, or in a loop; check --url");
      }
      request.url = *next;
      continue;
    }
    const TrackerError error = failure_of(call, request.url, reply, limited, !connection_.token.empty());
    const bool repeatable = limited || call.method != "POST";
    if (error.kind != Kind::passing || !repeatable || tries == (call.search ? 2 : max_tries)) throw TrackerError(error);
    if (!limited) shutdown_.sleep_until(Clock::now() + std::chrono::milliseconds(250) * (1U << tries));
    ++tries;
  }
}

Reply ApiClient::call(const Call& call) {
  const std::optional<Url> url = parse_url(root_.text() + call.path);
  if (!url) throw TrackerError(Kind::invalid, "'" + call.path + "' is not a valid URL");
  return call_at(*url, call);
}

void ApiClient::each_page(const Call& call, const std::function<bool(const std::string& body)>& take) {
  static const Pattern next_page(R"(<([^<>]+)>\s*;\s*rel="next")");
  std::string last;
  for (Reply reply = this->call(call); take(reply.body);) {
    const std::string links = reply.header("link");
    const Match match = next_page.find(links);
    if (!match) return;
    std::optional<Url> next = parse_url(std::string(match[1]), &root_);
    // A tracker behind a proxy links to its public URL, which may differ from the configured one.
    if (next && next->origin != root_.origin)
      next = parse_url(root_.text() + call.path.substr(0, call.path.find('?')) + next->query);
    if (!next || next->text() == last)
      throw TrackerError(Kind::passing, call.path + ": the link to the next page is invalid");
    last = next->text();
    reply = call_at(*next, call);
  }
}

}  // namespace checkfail::bot
