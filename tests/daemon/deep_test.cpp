#include <gmock/gmock.h>

#include "daemon/checks/detection.hpp"
#include "daemon/team/difficulty.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::team {
namespace {

TEST(Difficulty, TakesMoreThanOneSign) {
  for (const char* task : {"", "Fix the typo in README.md", "Why does this deadlock under concurrent load?",
                           "Refactor parse()", "Add a backtrace", "Rename a.c, b.c and c.c"}) {
    EXPECT_FALSE(difficulty_of(task).is_hard) << task;
  }
  for (const char* task : {"Fix the flaky test: it is a race", "Migrate api.py, db.py and cli.py to the new client",
                           "Refactor the cache:\n1. Keep the API\n2. Bound memory\n3. Add tests"}) {
    EXPECT_TRUE(difficulty_of(task).is_hard) << task;
  }
}

TEST(Checks, FollowFromTheProjectsFiles) {
  const test::Scratch project;
  EXPECT_THAT(checks_in(project.path(), checks::Building::apart), ::testing::IsEmpty());
  project.write("package.json",
                "\xEF\xBB\xBF{\"scripts\": {\"typecheck\": \"tsc\",\r\n\"test\": \"echo no test specified\"}}");
  project.write("go.mod", "module example.com/m\n");
  EXPECT_THAT(checks_in(project.path(), checks::Building::apart),
              ::testing::ElementsAre("CI=1 npm run typecheck", "go vet ./...", "go test ./..."));
  project.write("Makefile", "all:\ncheck: all\n");
  EXPECT_THAT(checks_in(project.path(), checks::Building::apart), ::testing::ElementsAre("make", "make check"));
}

}  // namespace
}  // namespace tenon::team
