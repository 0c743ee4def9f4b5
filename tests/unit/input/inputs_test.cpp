#include "input/inputs.h"

#include "catch.h"
#include "model/error.h"
#include "support/analysis.h"
#include "support/sandbox.h"
#include "text/strings.h"

namespace checkfail::test {
namespace {

struct Read {
  Values texts;
  std::string warnings;
  std::string error;
};

Read read(const Sandbox& box, const std::string& name) {
  Read result;
  const auto take = [&](const std::string& file, Source& text) {
    std::string& kept = result.texts[file.substr(box.path("").size())];
    std::string block(1U << 20U, '\0');
    while (const std::size_t count = text.read(block.data(), block.size())) {
      if (kept.size() < 8 * block.size()) kept.append(block, 0, count);
    }
  };
  try {
    read_inputs({box.path(name)}, {take, [&](const std::string& warning) { result.warnings += warning; }});
  } catch (const Error& error) {
    result.error = error.what();
  }
  return result;
}

TEST_CASE("compressed files and archives give their text", "[input]") {
  const Sandbox box;
  const std::string text = routine_output(200000, 1);
  box.write("a.log", text);
  REQUIRE(box.run("gzip -k a.log && xz -k a.log && zstd -q a.log && bzip2 -k a.log && zip -q a.zip a.log.gz && tar czf "
                  "a.tgz a.log && cat a.log.gz a.log.gz >two.gz")
              .status == 0);
  for (const char* name : {"a.log.gz", "a.log.xz", "a.log.zst", "a.log.bz2"})
    CHECK((read(box, name).texts[name] == text));
  CHECK((read(box, "a.zip").texts["a.zip/a.log.gz"] == text));
  CHECK((read(box, "a.tgz").texts["a.tgz/a.log"] == text));
  CHECK((read(box, "two.gz").texts["two.gz"] == text + text));
}

TEST_CASE("a damaged archive is read as far as it goes", "[input]") {
  const Sandbox box;
  const std::string text = routine_output(1000000, 2);
  box.write("a", text);
  REQUIRE(box.run("gzip -k a && xz -0 -k a && zstd -q a && tar cf a.tar a && zip -q a.zip a && truncate -s -20 a.gz && "
                  "truncate -s -2000 a.xz a.zst a.zip && truncate -s -100000 a.tar")
              .status == 0);
  for (const char* name : {"a.gz", "a.xz", "a.zst", "a.tar", "a.zip"}) {
    INFO(name);
    const Read result = read(box, name);
    CHECK_HAS(result.warnings, "is damaged");
    REQUIRE(result.texts.size() == 1);
    const std::string& got = result.texts.begin()->second;
    CHECK(text.starts_with(got));
    CHECK(got.size() > (std::string_view(name) == "a.gz" ? text.size() - 1000 : text.size() * 3 / 4));
  }
}

TEST_CASE("what cannot be a log is refused with the reason", "[input]") {
  const Sandbox box;
  REQUIRE(box.run("cp /bin/ls program; head -c 9000 /dev/urandom | tr -d '\\037\\377\\376' >noise; mkdir empty; echo "
                  "hi | gzip | gzip | gzip | gzip | gzip >deep.gz;"
                  "yes | head -c 400M | zstd -q >bomb.zst")
              .status == 0);
  CHECK_HAS(read(box, "program").error, "program: this is not text");
  CHECK_HAS(read(box, "noise").error, "not text");
  CHECK_HAS(read(box, "absent").error, "absent: cannot open it: No such file");
  CHECK_HAS(read(box, "empty").error, "no readable text file");
  CHECK_HAS(read(box, "deep.gz").error, "nested more than 4");
  CHECK_HAS(read(box, "bomb.zst").error, "more than 500 times");
}

TEST_CASE("in a folder, a file that is not text is only skipped", "[input]") {
  const Sandbox box;
  REQUIRE(box.run("mkdir -p job/0 job/.git; echo hi >job/0/stderr.log; echo no >job/.git/HEAD; cp /bin/ls job/model.pt")
              .status == 0);
  const Read result = read(box, "job");
  CHECK((result.texts == Values{{"job/0/stderr.log", "hi\n"}}));
  CHECK_HAS(result.warnings, "model.pt is not text");
}

TEST_CASE("UTF-16 is decoded, with or without its mark", "[input]") {
  const Sandbox box;
  std::string text;
  for (int i = 0; i < 9000; ++i) text += "a long enough line, é错🚀\n";
  box.write("a", text);
  for (const std::string encoding : {"UTF-16", "UTF-16LE", "UTF-16BE"}) {
    REQUIRE(box.run("iconv -f UTF-8 -t " + encoding + " a >b").status == 0);
    CHECK((read(box, "b").texts["b"] == text));
  }
}

}  // namespace
}  // namespace checkfail::test
