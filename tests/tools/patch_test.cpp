#include "tools/workspace/patch.hpp"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "file_fixture.hpp"

namespace tenon::test {
namespace {

struct ApplyPatch : FileTest {
  static json::object patch(const std::string& body) {
    return {{"input", "*** Begin Patch\n" + body + "*** End Patch\n"}};
  }
  std::string patched(std::string_view bytes, const std::string& hunks) {
    return after(bytes, "apply_patch", patch("*** Update File: f\n" + hunks));
  }
  std::string misfit(std::string_view bytes, const std::string& hunks) {
    return refused(bytes, "apply_patch", patch("*** Update File: f\n" + hunks));
  }
};

TEST_F(ApplyPatch, TakesThePlaceOfEditAndWrite) {
  std::string offered;
  for (const ToolSpec& spec : tools::tool_specs(tools::Editing::patches)) offered += spec.name + ' ';
  EXPECT_THAT(offered, testing::StartsWith("read apply_patch grep "));
}

TEST_F(ApplyPatch, AddsUpdatesMovesAndDeletesAsPreviewed) {
  given("run.sh",
        "\xEF\xBB\xBF"
        "a\r\nb");
  fs::permissions(dir / "run.sh", fs::perms(0750));
  given("old", "x\n");
  const tools::Call call = prepare("apply_patch", patch("*** Add File: d/new\n+1\n+\n\n*** Update File: run.sh\n"
                                                        "*** Move to: bin/run\n@@\n a\n-b\n+c\n+d\n"
                                                        "*** Delete File: old\n*** Add File: empty\n"));
  EXPECT_THAT(call.intent.paths, testing::ElementsAre("d/new", "run.sh", "bin/run", "old", "empty"));
  const json::value preview = to_json(call.preview(context));
  EXPECT_EQ(names(), (Names{"old", "run.sh"}));
  EXPECT_EQ(to_json(run(call).diffs), preview);
  EXPECT_EQ(names(), (Names{"bin", "bin/run", "d", "d/new", "empty"}));
  EXPECT_EQ(dir.read("d/new"), "1\n\n");
  EXPECT_EQ(dir.read("bin/run"),
            "\xEF\xBB\xBF"
            "a\r\nc\r\nd");
  EXPECT_EQ(fs::status(dir / "bin/run").permissions(), fs::perms(0750));
  ok("edit", change("c", "C", "bin/run"));
}

TEST_F(ApplyPatch, ChangesNothingIfOnePartFails) {
  given("f", "a\n");
  given("g", "int value = 1;\n");
  dir.write("unread", "a\n");
  fs::create_symlink("g", dir / "link");
  const std::pair<std::string, std::string> cases[] = {
      {"*** Update File: g\n-int value = 2;\n+x\n", "1|int value = 1;"},
      {"*** Update File: unread\n-a\n+b\n", "Read it first"},
      {"*** Delete File: unread\n", "Read it first"},
      {"*** Add File: unread\n+b\n", "Read it first"},
      {"*** Delete File: absent\n", "absent"},
      {"*** Delete File: link\n", "link"},
      {"*** Update File: link\n*** Move to: h\n", "link"},
      {"*** Update File: g\n*** Move to: new\n", "exists"},
      {"*** Update File: f\n-a\n+b\n", "No file was changed"},
      {"*** Update File: g\nint\n", "line 6 of the patch"},
      {"*** Update File: g\n@@\n", "no lines"},
      {"*** Add File: h\n@@\n+a\n", "line 6 of the patch"},
      {"*** Copy File: g\n", "expected"}};
  for (const auto& [part, message] : cases) {
    EXPECT_THAT(fails("apply_patch", patch("*** Add File: new\n+n\n*** Delete File: f\n" + part)), HasSubstr(message));
    EXPECT_EQ(names(), (Names{"f", "g", "link", "unread"}));
  }
  EXPECT_THAT(fails("apply_patch", {{"input", "*** Begin Patch\n*** Add File: h\n+half"}}), HasSubstr("End Patch"));
  EXPECT_THAT(fails("apply_patch", {{"input", ""}}), HasSubstr("Begin Patch"));
}

TEST_F(ApplyPatch, NeverGuessesBetweenPlaces) {
  const std::string text = "class A:\n  def f():\n    go\nclass B:\n  def f():\n    go\n  def g():\n    go\n";
  const auto at = [&](std::size_t offset) { return std::string(text).replace(text.find("go", offset), 2, "stop"); };
  const std::string lines = "-    go\n+    stop\n";
  EXPECT_THAT(misfit(text, "@@\n" + lines), HasSubstr("lines 3, 6, 8"));
  EXPECT_THAT(misfit(text, "@@ def f():\n" + lines), HasSubstr("lines 3, 6, 8"));
  EXPECT_THAT(misfit(text, "@@ def f():\n+x\n"), HasSubstr("context"));
  EXPECT_THAT(misfit(text, "@@ class C:\n" + lines), HasSubstr("class C:"));
  EXPECT_THAT(misfit(text, "@@\n-class B:\n@@\n-class A:\n"), HasSubstr("order"));
  EXPECT_THAT(misfit(text, "-class B:\n*** End of File\n"), HasSubstr("not the file's last"));
  EXPECT_EQ(patched(text, "@@ class B:\n@@   def f():\n" + lines), at(text.find('B')));
  EXPECT_EQ(patched(text, "@@ class A\n class A:\n   def f():\n" + lines), at(0));
  EXPECT_EQ(patched(text, lines + "*** End of File\n"), at(text.find("g()")));
}

TEST_F(ApplyPatch, ForgivesWhatCanMeanOnlyOneThing) {
  EXPECT_EQ(patched("a\n\nb\n", "@@ -1,3 +1,3 @@\n a\n\n-b\n+c\n\n"), "a\n\nc\n");
  EXPECT_EQ(patched("“a”  \nb\n", " \"a\"\n-b\n+c\n"), "“a”  \nc\n");
  EXPECT_EQ(patched("a\nb\n", "@@ a\n+x\n@@\n+y\n"), "a\nx\nb\ny\n");
  EXPECT_EQ(patched("", "+a\n"), "a\n");
  EXPECT_EQ(
      after("a\n", "apply_patch", {{"patch", "*** Begin Patch\r\n*** Update File: f\r\n-a\r\n+b\r\n*** End Patch"}}),
      "b\n");
  EXPECT_THAT(misfit("  a\n", "-a\n+b\n"), HasSubstr("not found"));
}

TEST_F(ApplyPatch, KeepsAChangeThatItHasNotSeen) {
  given("f", "a\nb\n");
  dir.write("f", "a\nb\nmine\n");
  EXPECT_THAT(fails("apply_patch", patch("*** Delete File: f\n")), HasSubstr("changed since"));
  EXPECT_THAT(fails("apply_patch", patch("*** Add File: f\n+x\n")), HasSubstr("changed since"));
  ok("apply_patch", patch("*** Update File: f\n-a\n+A\n"));
  EXPECT_EQ(dir.read("f"), "A\nb\nmine\n");
}

RC_GTEST_PROP(Patches, ChangeOnlyTheirOwnLines, (const std::vector<std::pair<bool, bool>>& lines)) {
  std::string before = "top\n", expected = "top\n", input = "*** Begin Patch\n*** Update File: f\n top\n";
  for (std::size_t n = 0; n < lines.size(); ++n) {
    const auto [crlf, changed] = lines[n];
    before += fmt::format("old {}{}", n, crlf ? "\r\n" : "\n");
    expected += fmt::format("{} {}{}", changed ? "new" : "old", n, crlf ? "\r\n" : "\n");
    if (changed) input += fmt::format("@@\n-old {0}\n+new {0}\n", n);
  }
  input += "*** End Patch";
  RC_ASSERT(tools::apply_hunks(before, tools::parse_patch(input).at(0).hunks).text == expected);
}

}  // namespace
}  // namespace tenon::test
