#include "bot/server/webhooks.h"

#include <fmt/format.h>

#include <httplib.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include <array>

#include "text/strings.h"

namespace checkfail::bot {
namespace {

constexpr std::size_t max_payload_bytes = 8UL << 20U;
constexpr std::size_t threads = 16;
constexpr std::string_view form_type = "application/x-www-form-urlencoded";

bool is_signed(std::string_view payload, std::string_view signature, const std::string& secret) {
  std::array<unsigned char, 32> digest{};
  if (HMAC(EVP_sha256(), secret.data(), static_cast<int>(secret.size()),
           reinterpret_cast<const unsigned char*>(payload.data()), payload.size(), digest.data(), nullptr) == nullptr)
    return false;
  std::string wanted = "sha256=";
  for (const unsigned char byte : digest) wanted += {"0123456789abcdef"[byte >> 4U], "0123456789abcdef"[byte & 15U]};
  return signature.size() == wanted.size() && CRYPTO_memcmp(signature.data(), wanted.data(), wanted.size()) == 0;
}

void send(const Answer& answer, httplib::Response& response, const char* type = "text/plain") {
  response.status = answer.status;
  response.set_content(answer.body + "\n", type);
}

// Rejects what it can from the headers alone, since the library would read or decompress the body without limit.
std::optional<Answer> refusal_of(const httplib::Request& request) {
  if (request.path == "/health" && (request.method == "GET" || request.method == "HEAD")) return std::nullopt;
  if (request.path != "/webhook") return Answer{404, "the endpoints are POST /webhook and GET /health"};
  if (request.method != "POST") return Answer{405, "deliver with POST"};
  const std::string type = request.get_header_value("Content-Type");
  if ((!type.starts_with("application/json") && !type.starts_with(form_type)) || request.has_header("Content-Encoding"))
    return Answer{415, "deliver uncompressed application/json"};
  if (!request.has_header("Content-Length") && !request.has_header("Transfer-Encoding"))
    return Answer{411, "the request has no length"};
  return std::nullopt;
}

// GitHub's default is a form whose one field is the JSON.
std::string payload_of(const httplib::Request& request, std::string body) {
  constexpr std::string_view field = "payload=";
  if (!request.get_header_value("Content-Type").starts_with(form_type) || !body.starts_with(field)) return body;
  std::replace(body.begin(), body.end(), '+', ' ');
  return url_decoded(std::string_view(body).substr(field.size()));
}

}  // namespace

WebhookServer::WebhookServer(const Options& options, std::function<Answer(const std::string&)> deliver,
                             std::function<Answer()> health)
    : server_(std::make_unique<httplib::Server>()) {
  using httplib::Request;
  using httplib::Response;
  server_->new_task_queue = [] { return new httplib::ThreadPool(threads); };
  server_->set_keep_alive_max_count(1);  // An idle connection would hold a thread.
  server_->set_read_timeout(5);
  server_->set_payload_max_length(max_payload_bytes);
  // Avoid the library's default SO_REUSEPORT, with which a second server would silently take half the deliveries.
  server_->set_socket_options([this](int socket) {
    const int yes = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    socket_ = socket;
  });
  server_->set_pre_routing_handler([](const Request& request, Response& response) {
    const std::optional<Answer> refusal = refusal_of(request);
    if (refusal) send(*refusal, response);
    return refusal ? httplib::Server::HandlerResponse::Handled : httplib::Server::HandlerResponse::Unhandled;
  });
  server_->Get("/health", [health = std::move(health)](const Request& /*request*/, Response& response) {
    send(health(), response, "application/json");
  });
  server_->Post("/webhook", [deliver = std::move(deliver), secret = options.secret](
                                const Request& request, Response& response, const httplib::ContentReader& read) {
    std::string body;
    bool too_large = false;
    const bool whole = read([&](const char* bytes, std::size_t size) {
      too_large = body.size() + size > max_payload_bytes;
      if (!too_large) body.append(bytes, size);
      return !too_large;
    });
    if (too_large || response.status == 413) return send({413, "a delivery may be 8 MiB at most"}, response);
    if (!whole) return send({400, "the body is truncated"}, response);
    if (!is_signed(body, request.get_header_value("X-Hub-Signature-256"), secret))
      return send({401, "X-Hub-Signature-256 is missing or wrong; configure the webhook with the server's secret"},
                  response);
    send(deliver(payload_of(request, std::move(body))), response);
  });

  port_ = options.listen_port;
  if (port_ == 0) port_ = server_->bind_to_any_port(options.listen_host);
  if (port_ < 0 || (options.listen_port != 0 && !server_->bind_to_port(options.listen_host, port_))) {
    throw Error(
        fmt::format("cannot listen on {}:{}; the port is in use or the address is not local: pass a different --listen",
                    options.listen_host, options.listen_port));
  }
  listen(socket_, SOMAXCONN);  // The library's backlog of 5 would drop connections in a burst.
}

WebhookServer::~WebhookServer() = default;

void WebhookServer::run() {
  server_->listen_after_bind();
}

bool WebhookServer::stop() {
  if (!server_->is_running()) return false;
  server_->stop();
  return true;
}

}  // namespace checkfail::bot
