#include "packages/plan.h"

#include "catch.h"
#include "packages/catalog.h"
#include "rulebook/context.h"
#include "support/analysis.h"

namespace checkfail::test {
namespace {

// Each package requires what its release table says, or else what is given. Dependencies that are not listed are left
// out.
Inventory environment(const std::vector<Distribution>& packages, const std::string& python = "3.12.0") {
  Inventory inventory{
      .complete = true,
      .markers = {{"python_full_version", python}, {"python_version", parse_version(python)->series(2)}},
      .python = "python",
      .prefix = "/work/.venv",
      .pip = "pip"};
  for (const Distribution& package : packages) inventory.installed[package.name] = package;
  for (auto& [name, package] : inventory.installed) {
    for (const Release& release : releases_of(name)) {
      if (release.version == parse_version(package.version)) package.declared = release.declared();
    }
    std::erase_if(package.declared,
                  [&](const std::string& line) { return inventory.find(parse_requirement(line)->name) == nullptr; });
  }
  apply_markers(inventory);
  return inventory;
}

PackagePlan plan(const PackageChange& change, const Inventory& inventory, bool windows = false) {
  const Context context(built_in_rules());
  return plan_change(change, inventory, context.tables(), windows).value_or(PackagePlan{.command = "none"});
}

TEST_CASE("a companion moves to the framework, which is pinned", "[packages]") {
  const Inventory old = environment({{"torch", "2.5.0"}, {"torchvision", "0.23.0"}});
  CHECK(plan({.install = {"torchvision"}}, old).command == "python -m pip install torchvision==0.20.0 torch==2.5.0");

  Inventory uv = environment({{"torch", "2.5.1+cpu"}, {"torchvision", "0.16.0"}});
  uv.pip = "uv";
  CHECK(plan({.install = {"torchvision"}}, uv).command ==
        "uv pip install --python python torchvision==0.20.1 torch==2.5.1+cpu --extra-index-url "
        "https://download.pytorch.org/whl/cpu");
}

TEST_CASE("the side of a conflict that disturbs less is the one that moves", "[packages]") {
  const std::vector<Distribution> pair{{"transformers", "4.46.3"}, {"huggingface-hub", "1.3.7"}};
  CHECK_THAT(plan({.install = {"transformers"}}, environment(pair)).command,
             Catch::StartsWith("python -m pip install 'huggingface-hub>=0.36,<1.0'"));

  std::vector<Distribution> held = pair;
  held.push_back({.name = "mine", .version = "1", .from_source = true, .declared = {"huggingface-hub>=1"}});
  const PackagePlan other = plan({.install = {"transformers"}}, environment(held));
  CHECK_HAS(other.command, "transformers==5.0");
  CHECK_LACKS(other.command, "huggingface-hub");
  CHECK(other.risk == PlanRisk::none);
}

TEST_CASE("a downgrade stays within what the dependants accept, and takes them along if it must", "[packages]") {
  const Inventory loose =
      environment({{"numpy", "2.1.3"}, {.name = "plots", .version = "3", .declared = {"numpy>=1.25"}}});
  CHECK(plan({.install = {"numpy<2"}}, loose).command == "python -m pip install 'numpy>=1.26,<2'");

  const PackagePlan both = plan({.install = {"numpy<2"}}, environment({{"numpy", "2.4.6"}, {"scipy", "1.18.1"}}));
  CHECK_HAS(both.command, "scipy==1.17.");
  CHECK_HAS(both.summary, "numpy from 2.4.6 to 1.26.4");
}

TEST_CASE("what cannot be done safely says what would break, or is not offered", "[packages]") {
  const Inventory held = environment(
      {{"numpy", "2.1.3"}, {.name = "mine", .version = "1", .from_source = true, .declared = {"numpy>=2"}}});
  const PackagePlan forced = plan({.install = {"numpy<2"}}, held);
  CHECK(forced.risk == PlanRisk::breaks);
  CHECK_HAS(forced.warning, "mine 1 requires numpy>=2");

  CHECK(plan({.install = {"numpy<2"}}, environment({{"numpy", "2.1.3"}}, "3.13.1")).command == "none");
  CHECK(plan({.install = {"numpy<1.20"}}, environment({{"numpy", "2.1.3"}})).command == "none");
  CHECK(plan({.install = {"numpy<2"}}, environment({{"numpy", "1.26.4"}})).command == "none");
  CHECK(plan({.install = {"torchvision<0.17"}}, environment({{"torch", "2.5.1"}, {"torchvision", "0.20.1"}}, "3.11.0"))
            .command == "none");
}

TEST_CASE("an install that the tables cannot foresee names what must stay", "[packages]") {
  const Inventory inventory = environment({{"torch", "2.5.1"},
                                           {"numpy", "1.26.4"},
                                           {"pip", "25.0"},
                                           {.name = "jit", .version = "0.59.1", .declared = {"numpy<1.27"}}});
  CHECK(plan({.install = {"einops"}}, inventory).command ==
        "python -m pip install einops torch==2.5.1 jit==0.59.1 'numpy<2'");
  CHECK_HAS(plan({.install = {"einops"}}, inventory, true).command, " \"numpy<2\"");
}

TEST_CASE("an upgrade in uv leaves the other packages alone", "[packages]") {
  Inventory inventory = environment({{"einops", "0.3"}});
  inventory.pip = "uv";
  CHECK(plan({.upgrade = {"einops"}}, inventory).command ==
        "uv pip install --python python 'einops>=0.3' --upgrade-package=einops");
}

TEST_CASE("conda changes what conda installed, under its own names", "[packages]") {
  Inventory inventory = environment(
      {{.name = "huggingface-hub", .version = "0.36.0", .installer = "conda", .conda_name = "huggingface_hub"},
       {.name = "torch", .version = "2.5.1", .installer = "conda", .conda_name = "pytorch"}});
  inventory.conda = "micromamba";
  inventory.channel = "conda-forge";
  const std::string conda = "micromamba install -y -p /work/.venv -c conda-forge ";
  CHECK(plan({.install = {"huggingface-hub<0.26"}}, inventory).command ==
        conda + "'huggingface_hub>=0.25,<0.26' 'pytorch==2.5.1.*'");
  CHECK(plan({.install = {"pyyaml"}}, inventory).command.starts_with(conda + "pyyaml"));
  inventory.installed["einops"] = {.name = "einops", .version = "0.8", .installer = "pip"};
  CHECK(plan({.install = {"pyyaml"}}, inventory).command.starts_with("python -m pip install pyyaml"));
}

TEST_CASE("a replacement is installed before anything is removed, and what is required stays listed", "[packages]") {
  const PackageChange headless{.install = {"opencv-python-headless"}, .replaces = {"opencv-python"}};
  CHECK(
      plan(headless, environment({{"opencv-python", "4.9.0.80"}})).command ==
      "python -m pip install opencv-python-headless==4.9.0.80 --no-deps && python -m pip uninstall -y opencv-python && "
      "python -m pip install --force-reinstall --no-deps opencv-python-headless==4.9.0.80");
  const Inventory needed =
      environment({{"opencv-python", "4.9.0.80"}, {.name = "yolo", .version = "8", .declared = {"opencv-python"}}});
  CHECK_LACKS(plan(headless, needed).command, "uninstall");
  CHECK(plan(headless, environment({})).command == "none");
}

TEST_CASE("a project file that would undo the fix is named, and a uv project is changed for good", "[packages]") {
  Inventory inventory = environment({{"numpy", "2.1.3"}});
  inventory.project = {{"/work/poetry.lock", {{"numpy", "==2.1.3"}}}};
  CHECK_HAS(plan({.install = {"numpy<2"}}, inventory).warning, "/work/poetry.lock asks for numpy==2.1.3");
  inventory.project = {{"/work/pyproject.toml", {{"numpy", ">=1.20"}}}};
  CHECK(plan({.install = {"numpy<2"}}, inventory).warning.empty());
  inventory.pip = "uv";
  inventory.project = {{"/work/uv.lock", {{"numpy", "==2.1.3"}}}};
  CHECK(plan({.install = {"numpy<2"}}, inventory).command == "uv add --project /work 'numpy>=1.26,<2'");
}

TEST_CASE("the system's own Python is not changed", "[packages]") {
  Inventory inventory = environment({});
  inventory.externally_managed = true;
  CHECK(
      plan({.install = {"einops"}}, inventory).command.starts_with("python -m venv --system-site-packages .venv && "));
}

}  // namespace
}  // namespace checkfail::test
