#include "daemon/policy/modes.hpp"

#include <gmock/gmock.h>

#include "protocol/types/error.hpp"

namespace tenon::policy {
namespace {

// A letter for each mode, in order: y runs, ? asks, n is refused.
std::string verdicts(ToolKind kind, std::vector<fs::path> paths) {
  const Action action{kind, std::move(paths)};
  std::string letters;
  for (const char* name : {"ask", "accept-edits", "auto", "plan", "dont-ask", "bypass"}) {
    letters += "y?n"[static_cast<int>(judge(mode_named(name), action, "/srv/app"))];
  }
  return letters;
}

TEST(Modes, InTheProject) {
  EXPECT_EQ(verdicts(ToolKind::read, {"/srv/app/a"}), "yyyyyy");
  EXPECT_EQ(verdicts(ToolKind::search, {"/srv/app"}), "yyyyyy");
  EXPECT_EQ(verdicts(ToolKind::think, {}), "yyyyyy");
  EXPECT_EQ(verdicts(ToolKind::edit, {"/srv/app/a"}), "?yynny");
  EXPECT_EQ(verdicts(ToolKind::execute, {}), "????ny");
}

TEST(Modes, OtherFoldersAsk) {
  EXPECT_EQ(verdicts(ToolKind::read, {"/srv/app/a", "/srv/app2/a"}), "????ny");
  EXPECT_EQ(verdicts(ToolKind::search, {"/srv"}), "????ny");
  EXPECT_EQ(verdicts(ToolKind::edit, {"/srv/a"}), "???nny");
}

TEST(Modes, EditsThatCouldRunCodeLaterAsk) {
  EXPECT_EQ(verdicts(ToolKind::edit, {"/srv/app/.git/hooks/pre-commit"}), "???nny");
  EXPECT_EQ(verdicts(ToolKind::edit, {"/srv/app/lib/.tenon/config.json"}), "???nny");
  EXPECT_EQ(verdicts(ToolKind::edit, {"/srv/app/.gitignore"}), "?yynny");
}

TEST(Modes, ARefusalCanNameTheMostCarefulModeThatAllows) {
  EXPECT_EQ(mode_allowing({ToolKind::edit, {"/p/a"}}, "/p").name, "accept-edits");
  EXPECT_EQ(mode_allowing({ToolKind::execute}, "/p").name, "bypass");
  EXPECT_THROW(mode_named("yolo"), BadInput);
}

}  // namespace
}  // namespace tenon::policy
