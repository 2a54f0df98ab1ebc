#include "daemon/team/checks.hpp"

#include "daemon/policy/words.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/text.hpp"

namespace tenon::team {
namespace {

std::string text_at(const fs::path& file) {
  return '\n' + std::string(without_bom(read_file(file, 4 << 20).value_or("")));
}

void add_scripts(const fs::path& project, std::vector<std::string>& checks) {
  const json::value package = parse_json(text_at(project / "package.json"));
  for (const std::string name : {"build", "typecheck", "lint", "test"}) {
    const std::string_view script = Peek(package)["scripts"][name].text();
    if (!script.empty() && !policy::holds(script, "no test specified")) checks.push_back("CI=1 npm run " + name);
  }
}

}  // namespace

std::vector<std::string> checks_in(const fs::path& project) {
  const auto has = [&](const char* name) { return fs::exists(project / name); };
  const std::string makefile = text_at(project / "Makefile");
  for (const std::string target : {"test", "check"}) {
    if (policy::holds(makefile, '\n' + target + ':')) return {"make", "make " + target};
  }
  std::vector<std::string> checks;
  if (has("package.json")) add_scripts(project, checks);
  if (has("Cargo.toml")) checks.insert(checks.end(), {"cargo build --all-targets", "cargo test"});
  if (has("go.mod")) checks.insert(checks.end(), {"go vet ./...", "go test ./..."});
  if (has("pytest.ini") || has("conftest.py") || has("tests/conftest.py") ||
      policy::holds(text_at(project / "pyproject.toml"), "pytest")) {
    checks.push_back(std::string(has(".venv") ? ".venv/bin/python" : "python3") +
                     " -B -m pytest -q -p no:cacheprovider");
  }
  if (has("CMakeLists.txt")) {  // Beside the sources, where the build is no change of the attempt's.
    checks.emplace_back(
        R"(b=$(mktemp -d) && cmake -B "$b" && cmake --build "$b" && ctest --test-dir "$b" --output-on-failure)");
  }
  if (checks.empty() && has("Makefile")) checks.emplace_back("make");
  return checks;
}

}  // namespace tenon::team
