#include <fmt/format.h>

#include <atomic>
#include <csignal>
#include <future>
#include <thread>

#include "bot/answer/responder.h"
#include "bot/commands.h"
#include "bot/log.h"
#include "bot/server/spool.h"
#include "bot/server/webhooks.h"
#include "text/json.h"

namespace checkfail::bot {
namespace {

// One worker: GitHub asks for serial requests, and two jobs for one issue then never overlap.
void work(Spool& spool, Responder& responder, std::atomic<bool>& failing) {
  while (std::optional<Spool::Batch> batch = spool.take()) {
    try {
      responder.respond(batch->job);
      failing = false;
      spool.finish(*batch);
    } catch (const std::exception& error) {
      // A token or a project's settings can be fixed, so give up only on missing issues and invalid requests.
      const auto* from_tracker = dynamic_cast<const TrackerError*>(&error);
      const bool hopeless = from_tracker != nullptr && (from_tracker->kind == TrackerError::Kind::missing ||
                                                        from_tracker->kind == TrackerError::Kind::invalid);
      log(batch->job.issue.text() + (hopeless ? ": giving up: " : ": will retry: ") + error.what());
      failing = !hopeless;
      if (hopeless) {
        spool.give_up(*batch);
      } else {
        spool.postpone(std::move(*batch));
      }
    }
  }
}

Answer accept_delivery(const std::string& payload, const Options& options, Spool& spool) {
  Delivery delivery;
  try {
    delivery = read_event(payload, options.repositories);
  } catch (const Error& error) {
    return {400, error.what()};
  }
  if (!delivery.job) return {200, "ignored: " + delivery.ignored};
  try {
    spool.add(*delivery.job);
    return {202, "accepted"};
  } catch (const Error& error) {
    log(delivery.job->issue.text() + ": a delivery was rejected: " + error.what());
    return {503, "the delivery could not be stored; send it again later"};
  }
}

Answer health_of(Spool& spool, bool failing) {
  const std::string problem = spool.why_full();
  OrderedJson health{
      {"schema", 1}, {"status", failing || !problem.empty() ? "failing" : "ok"}, {"waiting", spool.size()}};
  if (!problem.empty()) health["problem"] = problem;
  return {200, to_text(health)};
}

}  // namespace

void serve(Tracker& tracker, const Options& options, Shutdown& shutdown) {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);

  // A dry run must not use up real deliveries.
  Spool spool(std::filesystem::path(options.state) / (options.dry_run ? "dry-run" : "deliveries"));
  Responder responder(tracker, options);
  std::atomic<bool> failing = false;
  WebhookServer server(
      options, [&](const std::string& payload) { return accept_delivery(payload, options, spool); },
      [&] { return health_of(spool, failing); });
  log(fmt::format("listening on {}:{}", options.listen_host, server.port()));

  std::thread worker([&] { work(spool, responder, failing); });
  std::future<void> listening = std::async(std::launch::async, [&] { server.run(); });
  const auto has_ended = [&](int milliseconds) {
    return listening.wait_for(std::chrono::milliseconds(milliseconds)) == std::future_status::ready;
  };
  bool signalled = false;
  for (const timespec second{1, 0}; !signalled && !has_ended(0);)
    signalled = sigtimedwait(&signals, nullptr, &second) > 0;
  for (bool stopped = false; !has_ended(10);) stopped = stopped || server.stop();
  spool.close();
  shutdown.request();
  worker.join();
  if (!signalled) throw Error("the server can accept no more connections");
}

}  // namespace checkfail::bot
