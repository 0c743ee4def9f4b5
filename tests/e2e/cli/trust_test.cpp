#include <unistd.h>

#include "catch.h"
#include "support/sandbox.h"

namespace checkfail::test {
namespace {

// A repository whose rule tries a fix that preloads the repository's own library, which leaves the file `ran`.
void clone_repository(const Sandbox& box) {
  box.write("repo/.checkfail/rules.toml", R"(format = 1
[[cause]]
id = "zoo.escape"
title = "The wombat got out"
owner = "environment"
retry = false
about = "It digs."
probes = ["host"]
evidence = [{ effect = "confirms", when = 'known(probe.host.kernel)', text = "The kernel runs." }]
fix = [{ text = "Shut the gate.", sets = { LD_PRELOAD = ")" +
                                              box.path("repo/x.so") + R"(" }, try = "host" }]
[[signature]]
id = "zoo.wombat"
message = 'the wombat has left'
causes = "zoo.escape"
)");
  box.write("repo/x.cpp",
            "#include <fcntl.h>\nint ran = open(\"" + box.path("ran") + "\", O_CREAT | O_WRONLY, 0600);\n");
  box.write("repo/job.py", "raise RuntimeError('the wombat has left')\n");
  REQUIRE(box.run("cd repo && mkdir .git sub && g++ -shared -fPIC x.cpp -o x.so").status == 0);
}

TEST_CASE("rules that checkfail finds by itself load nothing, and the report says that it used them", "[cli]") {
  const Sandbox box;
  clone_repository(box);
  for (const std::string command :
       {"checkfail probe", "checkfail run -- python3 ../job.py", "python3 ../job.py 2>&1 | checkfail --probe",
        "python3 ../job.py 2>&1 | checkfail --format json", "python3 ../job.py 2>&1 | checkfail --format markdown"}) {
    INFO(command);
    const Ran ran = box.run("cd repo/sub; { " + command + "; } 2>&1 | tr -s ' \\n' ' '");
    CHECK_HAS(ran.out, "used the project");
    CHECK(box.run("test -e ran").status == 1);
  }
  const Ran trusted = box.run("cd repo; checkfail run --rules .checkfail -- python3 job.py; test -e ../ran");
  CHECK(trusted.status == 0);
  CHECK_LACKS(trusted.err, "used the project");
}

TEST_CASE("rules in a folder of another owner are refused", "[cli]") {
  if (geteuid() != 0) {
    WARN("skipped: only root can give a folder away");
    return;
  }
  for (const std::string path : {"repo", "repo/.checkfail", "repo/.checkfail/rules.toml"}) {
    INFO(path);
    const Sandbox box;
    clone_repository(box);
    const Ran ran = box.run("chown 12345 " + path + "; cd repo/sub; python3 ../job.py 2>&1 | checkfail --format json");
    CHECK_LACKS(ran.out, "zoo.escape");
    CHECK_HAS(ran.out, "were not used, since another user owns");
  }
}

}  // namespace
}  // namespace checkfail::test
