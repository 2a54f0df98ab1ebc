#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "file_fixture.hpp"

namespace tenon::test {
namespace {

using Toolbox = FileTest;

struct Repair : FileTest {
  static json::object parsed(std::string_view text) { return parse_json(text).as_object(); }
};

TEST_F(Toolbox, OffersItsToolsInOrderAndBriefly) {
  std::string names;
  std::size_t size = 0;
  for (const ToolSpec& spec : tools::tool_specs()) {
    names += spec.name + ' ';
    size += fmt::format(R"({{"name":"{}","description":"{}","input_schema":{}}},)", spec.name, spec.description,
                        spec.schema)
                .size();
  }
  EXPECT_EQ(names, "read write edit grep glob bash job todo ask ");
  EXPECT_LT(size, 5500);
}

TEST_F(Toolbox, FindsAToolUnderAnotherName) {
  dir.write("f", "a");
  for (const char* name : {"Read", "read_file", "functions.read"}) EXPECT_EQ(ok(name, {{"path", "f"}}), "1|a");
  for (const char* name : {"Bash", "shell"}) EXPECT_EQ(prepare(name, {{"cmd", "ls"}}).intent.command, "ls");
  for (const char* name : {"teleport", "run-tests.sh", "", " "})
    EXPECT_THAT(fails(name, {}), HasSubstr("}, write{path, content}, edit{"));
}

TEST_F(Toolbox, ACallWithAProblemNeverRuns) {
  const tools::Call cut =
      tools::prepare({.name = "write", .arguments = serialize(content("a")), .problem = "Cut short."});
  EXPECT_EQ(cut.intent.kind, ToolKind::other);
  EXPECT_EQ(text(run(cut), ToolStatus::failed), "Cut short.");
  EXPECT_EQ(names(), Names());
}

TEST_F(Toolbox, ArgumentsMustBeAnObject) {
  for (const char* arguments : {"{\"path\":", "[]", "7", "null", ""}) {
    EXPECT_THAT(text(run(tools::prepare({.name = "read", .arguments = arguments})), ToolStatus::failed),
                HasSubstr("Call read{"));
  }
}

TEST_F(Repair, MendsNamesAndTypes) {
  for (const char* arguments : {
           R"({"file_path": "f", "oldText": "a", "new_str": "b", "replaceAll": "True"})",
           R"({"path": null, "filePath": "f", "oldString": "a", "newString": "b", "replace_all": true, "edits": null})",
           R"({"file": "f", "edits": {"old": "a", "new": "b", "replace_all": "true"}})",
           R"({"path": "f", "edits": "[{\"oldText\": \"a\", \"newText\": \"b\", \"replaceAll\": true}]"})",
       }) {
    EXPECT_EQ(after("a a", "edit", parsed(arguments)), "b b") << arguments;
  }
  dir.write("[id].tsx", "x\ny");
  EXPECT_EQ(ok("read", parsed(R"({"paths": "[id].tsx", "offset": "2", "limit": 1.0})")), "2|y");
  EXPECT_EQ(ok("read", parsed(R"({"path": ["f"]})")), "1|b b");
  EXPECT_THAT(ok("todo", parsed(R"({"todos": {"content": "x", "status": "Done"}})")), HasSubstr("1 of 1"));
}

TEST_F(Repair, DropsUnknownKeysWithANote) {
  EXPECT_EQ(ok("write", parsed(R"({"file": "g", "path": "f", "content": "", "why": 1})")),
            "Created f.\n[Ignored unknown arguments: file, why]");
}

TEST_F(Repair, SaysWhatToFixWhereTheIntentIsNotPlain) {
  for (const auto& [arguments, advice] : {
           std::pair(R"({"path": "f"})", "content is missing. Nothing was done. Call write{path, content}."),
           {R"({"path": "f", "content": null})", "content is missing"},
           {R"({"path": "f", "content": {"a": 1.0}})", "content: expected a string"},
           {R"({"path": "f", "text": "x", "contents": "y"})", "two names"},
           {R"({"path": "f", "content": "x", "append": true})", "no argument \"append\""},
       }) {
    EXPECT_THAT(refused("a", "write", parsed(arguments)), HasSubstr(advice));
  }
  for (const auto& [arguments, advice] : {
           std::pair(R"({"path": "f", "old_string": "a"})", "new_string is missing"),
           {R"({"path": "f", "edits": [{"old_string": "a"}]})", "edits[0].new_string is missing"},
           {R"({"path": "f", "old": "a", "new": "b", "replace_all": "maybe"})", "expected true or false"},
           {R"({"path": "f", "old": "a", "new": "b", "edits": {"old": "a", "new": "c"}})", "give either"},
       }) {
    EXPECT_THAT(refused("a", "edit", parsed(arguments)), HasSubstr(advice));
  }
  EXPECT_THAT(fails("read", parsed(R"({"path": "f", "offset": "2x"})")), HasSubstr("offset: expected a whole number"));
}

RC_GTEST_FIXTURE_PROP(Repair, NeverTouchesWhatIsWrittenOrRun, ()) {
  const std::string text = *rc::gen::element<std::string>("true", "10", "[1]", "{\"a\": 1}", "null", " x ", "\\n") +
                           *rc::gen::element<std::string>("", "\n", " ");
  RC_ASSERT(prepare("write", {{"file", "f"}, {"text", text}}).preview(context).at(0).new_text == text);
  RC_ASSERT(prepare("bash", {{"cmd", text}}).intent.command.value_or("") == text);
}

}  // namespace
}  // namespace tenon::test
