#include "catch.h"
#include "packages/catalog.h"
#include "packages/metadata/inventory.h"

namespace checkfail::test {
namespace {

bool fits(const std::string& version, const std::string& range) {
  return allows(parse_range(range).value(), parse_version(version).value());
}

std::string releases_with(const std::string& name, const std::string& installed = "") {
  const auto history = history_of(name, parse_version(installed));
  return history ? history->package + text_of(history->releases) : "unknown";
}

TEST_CASE("versions are ordered as PEP 440 says", "[packages]") {
  const std::vector<std::string> ascending{"0.9", "1.0.dev1",       "1.0a1.dev2", "1.0a1", "1.0b2", "1.0rc1",
                                           "1.0", "1.0.post1.dev1", "1.0.post1",  "1.0.1", "1.10",  "1!0.1"};
  for (std::size_t i = 1; i < ascending.size(); ++i) {
    INFO(ascending[i]);
    CHECK(parse_version(ascending[i - 1]).value() < parse_version(ascending[i]).value());
  }
  CHECK(parse_version("v1.0.0+cu121") == parse_version("1.0"));
  CHECK(parse_version("1.0-Alpha.1")->text() == "1.0a1");
  CHECK_FALSE(parse_version("1.0; rm"));
  CHECK_FALSE(parse_version(""));
}

TEST_CASE("a range allows what pip would", "[packages]") {
  CHECK(fits("1.26.4", ">=1.9, <2"));
  CHECK(fits("1.26.4", "~=1.21"));
  CHECK_FALSE(fits("1.26.4", "~=1.21.0"));
  CHECK(fits("1.26.4", "==1.26.*"));
  CHECK_FALSE(fits("1.26.4", "!=1.26.*"));
  CHECK(fits("2.5.1+cpu", "==2.5.1"));
  CHECK_FALSE(fits("2.5.1", "==2.5.1+cpu"));
  CHECK_FALSE(fits("2.0.0rc1", "<2"));
  CHECK_FALSE(fits("2.0.post1", ">2"));
  CHECK_FALSE(parse_range("~=1"));
}

TEST_CASE("ranges are intersected", "[packages]") {
  const auto tightest = [](const std::string& range) { return text_of(simplified(parse_range(range).value())); };
  CHECK(tightest(">=1.2,>=1.5,<3,~=1.4,!=1.6,!=4") == ">=1.5,<2,!=1.6");
  CHECK(tightest(">=1.5,<=1.5") == "==1.5");
  CHECK(is_satisfiable(parse_range(">1.2,<1.2.1").value()));
  CHECK(is_satisfiable(parse_range("<0.3").value()));
  CHECK_FALSE(is_satisfiable(parse_range(">=1,<1").value()));
  CHECK_FALSE(is_satisfiable(parse_range("==1.4.*,>=1.5").value()));
}

TEST_CASE("requirements and their markers are read", "[packages]") {
  const Requirement read = parse_requirement("Foo_Bar[A,b_c] (>=1.0, <2) ; python_version < '3.9'").value();
  CHECK(read.text() == "foo-bar[a,b-c]>=1.0,<2");
  CHECK_FALSE(parse_requirement("--index-url"));
  CHECK_FALSE(parse_requirement("numpy$(id)"));

  const Markers here{{"python_version", "3.12"}, {"sys_platform", "linux"}};
  CHECK_FALSE(marker_holds(read.marker, here));
  CHECK(marker_holds(R"(python_version >= "3.9" and (sys_platform == "win32" or 'lin' in sys.platform))", here));
  CHECK(marker_holds("extra == 'and_cuda'", here, "and-cuda"));
  CHECK_FALSE(marker_holds("extra == 'and-cuda'", here));
  CHECK_FALSE(marker_holds("platform_machine != 'arm64'", here));
  CHECK_FALSE(marker_holds("(python_version > '3'", here));
  CHECK_FALSE(marker_holds(std::string(100000, '('), here));
}

TEST_CASE("what a package asks of another's extras counts as its own requirement", "[packages]") {
  Inventory inventory{.complete = true};
  inventory.installed["a"] = {.name = "a", .version = "1", .declared = {"kit[blas]"}};
  inventory.installed["kit"] = {
      .name = "kit", .version = "1", .declared = {"blas==2; extra == 'blas'", "fft; extra == 'fft'"}};
  const std::vector<Conflict> conflicts = conflicts_in(parse_inventory(inventory_json(inventory)).value());
  REQUIRE(conflicts.size() == 1);
  CHECK(conflicts[0].text == "a 1 requires blas==2, which is not installed");
}

TEST_CASE("the release tables know when names came and went", "[packages]") {
  CHECK(releases_with("huggingface_hub.cached_download") == "huggingface-hub<0.26");
  CHECK(releases_with("transformers.AdamW") == "transformers<4.50");
  CHECK(releases_with("torchvision.transforms.functional_tensor") == "torchvision<0.17");
  CHECK(releases_with("torch.nn.RMSNorm", "2.2.0").starts_with("torch>=2.4"));
  // Only an import shows these: __getattr__ served them.
  CHECK(releases_with("scipy.signal.gaussian") == "scipy<1.13");
  CHECK(releases_with("numpy.float") == "numpy<1.24");
  // A private name that other packages import.
  CHECK(releases_with("sklearn.utils._print_elapsed_time") == "scikit-learn<1.5");
  // It came back in 2.0.
  CHECK(releases_with("numpy.bool", "1.26.4") == "numpy<1.24");
  CHECK(releases_with("numpy.bool", "2.1.3") == "unknown");
  CHECK(releases_with("numpy.flaot") == "unknown");
  CHECK(releases_with("numpy.float", "1.10") == "unknown");
}

TEST_CASE("every release table is whole", "[packages]") {
  CHECK(release_tables().size() >= 25);
  for (const auto& [file, text] : release_tables()) {
    const std::string package(file.substr(0, file.rfind('.')));
    INFO(package);
    REQUIRE(releases_of(package).size() >= 5);
    CHECK(text.find("\nimported\t") != std::string_view::npos);
    for (const Release& release : releases_of(package)) CHECK(parse_range(release.python));
  }
}

}  // namespace
}  // namespace checkfail::test
