#include "daemon/checks/detection.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::checks {
namespace {

// A plain `make` runs the first rule, which may as well install, clean or deploy.
bool builds_by_default(const std::string& makefile) {
  std::string goal, needs;
  return !holds(makefile, ".DEFAULT_GOAL") &&
         RE2::PartialMatch(makefile, RE2(R"(\n([\w$][^\s:=]*)[^\n:=]*:(?:([^=\n].*)|\n))", RE2::Latin1), &goal,
                           &needs) &&
         (is_one_of(goal, "all build default default_target") ||
          RE2::PartialMatch(needs, R"(\.(?:c|cc|cpp|o)\b|OBJ|SRC)"));
}

class Survey {
 public:
  explicit Survey(fs::path project) : project_(std::move(project)) {}

  // The project's own entry point knows best.
  std::vector<std::string> checks(Building building) && {
    for (const char* script : {"scripts/test", "script/test"}) {
      if (runs(script)) return {script};
    }
    const std::string makefile = text_of("Makefile");
    for (const std::string target : {"test", "check"}) {
      if (!holds(makefile, '\n' + target + ':')) continue;
      if (builds_by_default(makefile)) return {"make", "make " + target};
      return {"make " + target};
    }
    if (has("package.json")) add_node();
    if (has("tsconfig.json") && !has_types_checked_ && runs("node_modules/.bin/tsc"))
      found_.insert(found_.begin(), "node_modules/.bin/tsc --noEmit");
    if (has("Cargo.toml")) found_.insert(found_.end(), {"cargo build --all-targets", "cargo test --no-fail-fast"});
    if (has("go.mod")) found_.insert(found_.end(), {"go vet ./...", "go test ./..."});
    add_python();
    if (has("pom.xml")) found_.emplace_back(runs("mvnw") ? "./mvnw -B test" : "mvn -B test");
    if (runs("gradlew")) found_.emplace_back("./gradlew --console=plain check");
    if (has("CMakeLists.txt")) add_cmake(building);
    if (found_.empty() && builds_by_default(makefile)) found_.emplace_back("make");
    return std::move(found_);
  }

 private:
  bool has(const fs::path& name) const { return ::access((project_ / name).c_str(), F_OK) == 0; }
  bool runs(const fs::path& name) const {
    return ::access((project_ / name).c_str(), X_OK) == 0 && fs::is_regular_file(project_ / name);
  }
  std::string text_of(const fs::path& name) const {
    return '\n' + std::string(without_bom(read_file(project_ / name, 4 << 20).value_or("")));
  }

  void add_node() {
    json::value package;
    try {
      package = parse_json(std::string_view(text_of("package.json")).substr(1));
    } catch (const BadInput& error) {
      throw Error(fmt::format("package.json is damaged: {}", error.what()));
    }
    const std::string_view manager = has("pnpm-lock.yaml")                 ? "pnpm"
                                     : has("yarn.lock")                    ? "yarn"
                                     : has("bun.lock") || has("bun.lockb") ? "bun"
                                                                           : "npm";
    for (const std::string_view name : {"build", "typecheck", "type-check", "lint", "test"}) {
      const std::string_view script = Peek(package)["scripts"][name].text();
      if (script.empty() || holds(script, "no test specified")) continue;
      has_types_checked_ |= name.starts_with("type") || holds(script, "tsc");
      found_.push_back(fmt::format("CI=1 {} run {}", manager, name));  // With it, no runner stays to watch the files.
    }
  }

  // Empty if there is none.
  fs::path first_python_test() const {
    for (const char* folder : {".", "tests", "test"}) {
      fs::path first;
      std::error_code missing;
      for (const auto& entry : fs::directory_iterator(project_ / folder, missing)) {
        const std::string name = entry.path().filename();
        const bool is_test = (name.starts_with("test_") && name.ends_with(".py")) || name.ends_with("_test.py");
        if (is_test && (first.empty() || name < first)) first = name;
      }
      if (!first.empty()) return folder / first;
    }
    return {};
  }

  void add_python() {
    const std::string tools = has(".venv/bin/python") ? ".venv/bin/" : (has("venv/bin/python") ? "venv/bin/" : "");
    const std::string python = tools.empty() ? "python3 -B" : tools + "python -B";
    const std::string settings = text_of("pyproject.toml") + text_of("setup.cfg") + text_of("tox.ini");
    if ((has("ruff.toml") || holds(settings, "\n[tool.ruff")) && runs(tools + "ruff"))
      found_.push_back(tools + "ruff check --no-cache");
    const fs::path test = first_python_test();
    const std::string sample = test.empty() ? "" : text_of(test);
    const bool names_pytest =
        has("pytest.ini") || has("conftest.py") || has("tests/conftest.py") || holds(settings + sample, "pytest");
    if (names_pytest || (!test.empty() && !holds(sample, "TestCase"))) {
      found_.push_back(python + " -m pytest -q --tb=short -p no:cacheprovider");
    } else if (has("manage.py")) {
      found_.push_back(python + " manage.py test");
    } else if (const fs::path folder = test.parent_path(); !test.empty()) {
      const bool is_found = folder == "." || has(folder / "__init__.py");
      found_.push_back(python + " -m unittest discover -b" + (is_found ? "" : " -s " + folder.native()) +
                       (test.filename().native().starts_with("test") ? "" : " -p '*_test.py'"));
    }
  }

  void add_cmake(Building building) {
    std::string folder = "build";
    for (const char* each :
         {"cmake-build-debug", "build/release", "build/Release", "build/debug", "build/Debug", "build"}) {
      if (has(fs::path(each) / "CMakeCache.txt")) folder = each;
    }
    const bool is_apart = building == Building::apart;
    found_.push_back(fmt::format("{0}cmake -B {1} && cmake --build {1} && ctest --test-dir {1} --output-on-failure",
                                 is_apart ? "b=$(mktemp -d) && " : "", is_apart ? "\"$b\"" : folder));
  }

  fs::path project_;
  std::vector<std::string> found_;
  bool has_types_checked_ = false;
};

}  // namespace

std::vector<std::string> checks_in(const fs::path& project, Building building) {
  return Survey(project).checks(building);
}

bool is_build(std::string_view check) {
  return check == "make" || check.starts_with("cargo build") || check.ends_with(" run build");
}

}  // namespace tenon::checks
