#include "catch.h"
#include "rulebook/context.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

class Sample {
 public:
  Sample() : context_(book_) { context_.captures = &names_; }

  std::string value(std::string_view source) const {
    return Expression(source).value(context_).value_or(Value{"unknown"}).text;
  }
  const Context& context() const { return context_; }

 private:
  Rulebook book_ = rules_from(R"(
[[table]]
id = "ceiling"
match = "version"
cites = ["test"]
rows = [["525.60", "12.0"], ["450.51", "11.0"]])");
  Values names_{{"cuda", "11.10.1"}, {"cudnn", "8"},  {"free", "512 MiB"},
                {"path", "a b;c"},   {"flag", "-rf"}, {"probe.state", "forged"}};
  Context context_;
};

TEST_CASE("conditions are true, false or unknown", "[rulebook]") {
  const Sample sample;
  const Values cases{
      {"cuda > 11.8", "true"},
      {"cuda == 11", "true"},
      {"cudnn >= 8.9", "unknown"},
      {"cudnn < 9.1", "true"},
      {"cudnn >= 8.0", "true"},
      {"absent > 1", "unknown"},
      {"not absent > 1", "unknown"},
      {"absent > 1 and cuda < 3", "false"},
      {"absent > 1 or cuda > 3", "true"},
      {"holds(absent > 1)", "false"},
      {"cudnn in [7, 8]", "true"},
      {"path ~ '^a'", "true"},
      {"first(absent, cudnn)", "8"},
      {"size(free) / size('2GB') < 0.3", "true"},
      {"human(size(free) * 3)", "1.50 GiB"},
      {"1 + 2 * 3", "7"},
      {"1 / 0", "unknown"},
      {"product('[2, 3, 4]')", "24"},
      {"lookup('ceiling', 535.54)", "12.0"},
      {"lookup('ceiling', 470.1)", "11.0"},
      {"lookup('ceiling', 390)", "unknown"},
      {"extract(path, '(\\w);')", "b"},
      {"0x10 == 16", "true"},
      {"probe.state", "unknown"},
  };
  for (const auto& [source, expected] : cases) {
    INFO(source);
    CHECK(sample.value(source) == expected);
  }
  for (const char* broken : {"cuda >", "(a", "nosuch(a)", "known(a, b)", "a b", "a ~ b"})
    CHECK_THROWS_AS(Expression(broken), SyntaxError);
}

TEST_CASE("a named condition stands for its text in parentheses", "[rulebook]") {
  const Sample sample;
  const NamedConditions named{{"new", "cuda > 11.8 or absent"},
                              {"old", R"(not is("new"))"},
                              {"unknown", "absent > 1"},
                              {"loop", R"(true and is("loop"))"}};
  CHECK(Expression(R"(is("new") and not is("old"))", named).is_true(sample.context()));
  CHECK_FALSE(Expression(R"(is("new") and false)", named).is_true(sample.context()));
  CHECK_FALSE(Expression(R"(not is("unknown"))", named).value(sample.context()));
  CHECK(Expression(R"(is("old"))", named).names() == std::vector<std::string>{"cuda", "absent"});
  CHECK_THROWS_WITH(Expression(R"(is("loop"))", named), "the condition 'loop' uses itself");
  CHECK_THROWS_WITH(Expression(R"(is("unknwon"))", named), "there is no condition 'unknwon'; did you mean 'unknown'?");
}

TEST_CASE("a command quotes what came from the log, or is dropped", "[rulebook]") {
  const Sample sample;
  CHECK(Template("ls {path} {{x}}").fill(sample.context()) == "ls a b;c {x}");
  CHECK(Template("it failed{concat(' in ', path)}").fill(sample.context()) == "it failed in a b;c");
  CHECK(Template("ls {path}").fill_command(sample.context()) == "ls 'a b;c'");
  CHECK_FALSE(Template("ls {flag}").fill_command(sample.context()));
  CHECK_FALSE(Template("ls {absent}").fill(sample.context()));
}

}  // namespace
}  // namespace checkfail::test
