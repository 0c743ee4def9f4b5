#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/event.h"

namespace checkfail::bot {

// An http or https URL without credentials, as parsed by libcurl, which also fetches it.
struct Url {
  std::string origin;  // "https://host", with the port unless it is the default.
  std::string host;
  std::string path;
  std::string query;  // With its "?", or empty.

  std::string text() const { return origin + path + query; }
};

// Returns nullopt unless `text` is such a URL. It may be relative to `base`.
std::optional<Url> parse_url(const std::string& text, const Url* base = nullptr);
std::string url_encoded(std::string_view text);
std::string url_decoded(std::string_view text);

// Returns seconds since 1970, or nullopt if `text` is not a date.
std::optional<std::int64_t> parse_http_date(const std::string& text);

struct Request {
  std::string method = "GET";
  Url url;
  std::vector<std::string> headers;
  std::string body;
  std::size_t max_reply_bytes = 64UL << 20U;
  std::chrono::milliseconds time_limit{30000};
};

struct Reply {
  int status = 0;  // 0 if no complete reply arrived.
  std::string failure;
  bool too_large = false;
  Values headers;  // Names in lower case.
  std::string body;

  bool ok() const { return status / 100 == 2; }
  bool redirects() const { return status / 100 == 3 && headers.contains("location"); }
  std::string header(std::string_view name) const;
};

// Makes requests one at a time, and follows no redirect. Construct it before threads start.
class Http {
 public:
  Http();
  Reply send(const Request& request);

 private:
  std::unique_ptr<void, void (*)(void*)> handle_;
};

}  // namespace checkfail::bot
