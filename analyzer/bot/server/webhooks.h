#pragma once

#include <functional>
#include <memory>
#include <string>

#include "bot/options.h"

namespace httplib {
class Server;
}

namespace checkfail::bot {

struct Answer {
  int status = 200;
  std::string body;
};

// The HTTP side of the server: POST /webhook and GET /health. The handlers are called on many threads.
class WebhookServer {
 public:
  // `deliver` gets only payloads that are complete, within the size limit and signed. Throws Error if it cannot listen.
  WebhookServer(const Options& options, std::function<Answer(const std::string& payload)> deliver,
                std::function<Answer()> health);
  ~WebhookServer();

  int port() const { return port_; }
  void run();
  bool stop();  // False if run() has not begun yet.

 private:
  std::unique_ptr<httplib::Server> server_;
  int socket_ = -1;
  int port_ = 0;
};

}  // namespace checkfail::bot
