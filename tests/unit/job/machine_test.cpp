#include "catch.h"
#include "job/backlog.h"
#include "probing/launch/child.h"

namespace checkfail::test {
namespace {

using std::chrono::milliseconds;

ChildResult shell(const std::string& script, milliseconds limit = milliseconds(60000)) {
  return run_child({{"/bin/sh", "-c", script}, {{"WORD", "hello"}}, limit});
}

TEST_CASE("a child's results and its noise are kept apart", "[job]") {
  const ChildResult result = shell("echo $WORD >&3; echo noise; exit 4");
  CHECK(result.end == ChildResult::End::exited);
  CHECK(result.code == 4);
  CHECK(result.channel == "hello\n");
  CHECK(result.output == "noise\n");
}

TEST_CASE("however a child ends, the result comes", "[job]") {
  CHECK(shell("kill -SEGV $$").end == ChildResult::End::signalled);
  CHECK(shell("trap '' TERM; sleep 600", milliseconds(200)).end == ChildResult::End::timed_out);
  CHECK(shell("yes", milliseconds(200)).output.size() <= 4096);
  CHECK(shell("sleep 600 & exit 0").end == ChildResult::End::exited);
  CHECK(run_child({{"/no/such/program"}}).end == ChildResult::End::not_started);
}

TEST_CASE("a backlog keeps the order of bytes through its file", "[job]") {
  Backlog backlog(100);
  std::string pushed;
  std::string popped;
  const auto pop = [&](std::size_t most) {
    const std::string_view bytes = backlog.front().substr(0, most);
    popped += bytes;
    backlog.pop(bytes.size());
    return !bytes.empty();
  };
  for (int i = 0; i < 3000; ++i) {
    const std::string line = std::to_string(i) + "\n";
    pushed += line;
    backlog.push(line);
    if (i % 7 == 0) pop(i % 500 < 250 ? 5 : 90);
  }
  while (pop(1000)) continue;
  CHECK((popped == pushed));
  CHECK(backlog.lost_bytes() == 0);
}

}  // namespace
}  // namespace checkfail::test
