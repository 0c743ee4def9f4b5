#include "bot/tracker/http.h"

#include <fmt/format.h>

#include <curl/curl.h>
#include <unistd.h>

#include <array>
#include <cstdlib>

#include "model/error.h"
#include "text/strings.h"

namespace checkfail::bot {
namespace {

std::string part_of(CURLU* url, CURLUPart part, unsigned flags = 0) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, flags) != CURLUE_OK) return "";
  std::string result = text;
  curl_free(text);
  return result;
}

// A bundled libcurl knows only where certificates were on the machine that built it.
void trust_the_system(CURL* curl) {
  const char* folder = std::getenv("SSL_CERT_DIR");
  if (folder != nullptr && *folder != 0) curl_easy_setopt(curl, CURLOPT_CAPATH, folder);
  for (const char* name : {"CURL_CA_BUNDLE", "SSL_CERT_FILE"}) {
    const char* file = std::getenv(name);
    if (file == nullptr || *file == 0) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    return;
  }
  // Debian, RHEL, SUSE and Alpine.
  for (const char* file :
       {"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
        "/etc/pki/ca-trust/extracted/pem/tls-ca-bundle.pem", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}) {
    if (access(file, R_OK) != 0) continue;
    curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    return;
  }
  if (folder != nullptr && *folder != 0) curl_easy_setopt(curl, CURLOPT_CAINFO, nullptr);
}

struct Transfer {
  Reply reply;
  std::size_t largest;
};

std::size_t take_body(char* bytes, std::size_t /*unit*/, std::size_t size, void* data) {
  Transfer& transfer = *static_cast<Transfer*>(data);
  transfer.reply.too_large = transfer.reply.body.size() + size > transfer.largest;
  if (transfer.reply.too_large) return 0;
  transfer.reply.body.append(bytes, size);
  return size;
}

std::size_t take_header(char* bytes, std::size_t /*unit*/, std::size_t size, void* data) {
  constexpr std::size_t max_headers = 200;
  Values& headers = static_cast<Transfer*>(data)->reply.headers;
  const std::string_view line(bytes, size);
  if (const std::size_t colon = line.find(':'); colon != std::string_view::npos && headers.size() < max_headers)
    headers[lowered(line.substr(0, colon))] = trim(line.substr(colon + 1));
  return size;
}

}  // namespace

std::optional<Url> parse_url(const std::string& text, const Url* base) {
  const std::unique_ptr<CURLU, void (*)(CURLU*)> url(curl_url(), curl_url_cleanup);
  if (base != nullptr) curl_url_set(url.get(), CURLUPART_URL, base->text().c_str(), 0);
  if (curl_url_set(url.get(), CURLUPART_URL, text.c_str(), 0) != CURLUE_OK) return std::nullopt;
  const std::string scheme = part_of(url.get(), CURLUPART_SCHEME);
  const std::string credentials = part_of(url.get(), CURLUPART_USER) + part_of(url.get(), CURLUPART_PASSWORD);
  if ((scheme != "http" && scheme != "https") || !credentials.empty()) return std::nullopt;
  const std::string host = lowered(part_of(url.get(), CURLUPART_HOST));
  const std::string port = part_of(url.get(), CURLUPART_PORT, CURLU_NO_DEFAULT_PORT);
  const std::string query = part_of(url.get(), CURLUPART_QUERY);
  return Url{fmt::format("{}://{}{}", scheme, host, port.empty() ? "" : ":" + port), host,
             part_of(url.get(), CURLUPART_PATH), query.empty() ? "" : "?" + query};
}

std::string url_encoded(std::string_view text) {
  if (text.empty()) return "";
  const std::unique_ptr<char, void (*)(void*)> result(
      curl_easy_escape(nullptr, text.data(), static_cast<int>(text.size())), curl_free);
  return result ? result.get() : "";
}

std::string url_decoded(std::string_view text) {
  if (text.empty()) return "";
  int size = 0;
  const std::unique_ptr<char, void (*)(void*)> result(
      curl_easy_unescape(nullptr, text.data(), static_cast<int>(text.size()), &size), curl_free);
  return result ? std::string(result.get(), static_cast<std::size_t>(size)) : "";
}

std::optional<std::int64_t> parse_http_date(const std::string& text) {
  const std::int64_t time = curl_getdate(text.c_str(), nullptr);
  return time < 0 ? std::nullopt : std::optional(time);
}

std::string Reply::header(std::string_view name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Http::Http() : handle_(curl_easy_init(), curl_easy_cleanup) {
  if (!handle_) throw Error("libcurl could not start");
}

Reply Http::send(const Request& request) {
  CURL* curl = handle_.get();
  curl_easy_reset(curl);
  std::unique_ptr<curl_slist, void (*)(curl_slist*)> headers(curl_slist_append(nullptr, "Expect:"),
                                                             curl_slist_free_all);
  for (const std::string& header : request.headers) curl_slist_append(headers.get(), header.c_str());
  Transfer transfer{{}, request.max_reply_bytes};
  std::array<char, CURL_ERROR_SIZE> failure{};

  trust_the_system(curl);
  curl_easy_setopt(curl, CURLOPT_URL, request.url.text().c_str());
  curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request.method.c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(curl, CURLOPT_USERAGENT, "checkfail-bot/" CHECKFAIL_VERSION);
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, static_cast<long>(request.time_limit.count()));
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, failure.data());
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_body);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &transfer);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, take_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &transfer);
  if (!request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
  }
  // When a reused connection dies without a reply, libcurl resends the request, which would post twice.
  if (request.method == "POST") curl_easy_setopt(curl, CURLOPT_FRESH_CONNECT, 1L);

  const CURLcode code = curl_easy_perform(curl);
  long status = 0;
  if (code == CURLE_OK) {
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
  } else {
    transfer.reply.failure = failure[0] != 0 ? failure.data() : curl_easy_strerror(code);
  }
  curl_easy_reset(curl);  // The handle must not keep pointers into this stack frame.
  transfer.reply.status = static_cast<int>(status);
  return std::move(transfer.reply);
}

}  // namespace checkfail::bot
