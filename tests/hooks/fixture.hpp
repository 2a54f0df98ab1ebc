// What the tests of hooks, Claude Code's settings and plugins share.
#pragma once

#include <sstream>

#include "../e2e/lasting.hpp"
#include "../e2e/undo.hpp"

namespace tenon::test {

class HookTest : public UndoTest {
 public:
  HookTest() { box.shell.env["NOTES"] = notes.path(); }

  // Adds one to ~/.claude/settings.json.
  void hook(std::string_view event, std::string_view matcher, std::string_view command, json::object more = {}) {
    more.emplace("type", "command");
    more["command"] = command;
    const json::object group{{"matcher", matcher}, {"hooks", json::array(1, more)}};
    events_.emplace(event, json::array()).first->value().as_array().push_back(group);
    write_users(serialize(json::object{{"hooks", events_}}));
  }

  void write_users(std::string_view text) const { notes.write(user_folder() / "settings.json", text); }
  fs::path user_folder() const { return fs::path(box.shell.env.at("HOME")) / ".claude"; }

  void script(const fs::path& path, std::string_view text) const {
    project.write(path, text);
    fs::permissions(project / path, fs::perms::owner_exec, fs::perm_options::add);
  }

  void use_mode(std::string_view mode) { box.configure({{"mode", mode}}); }
  void rules(std::string_view text) { box.configure({{"permissions", parse_json(text)}}); }

  // With nobody to ask.
  Outcome run(const std::vector<Reply>& steps) {
    plan(steps);
    return box.tenon({"run", "Go"});
  }

  std::string result() const { return model.last_request().last_result().text; }
  bool has(const fs::path& name) const { return fs::exists(project / name); }
  std::string noted(const fs::path& name = "log") const { return read_file(notes / name, 1 << 26).value_or(""); }

  // What the hooks of `note_input` got.
  std::vector<json::value> inputs() const {
    std::vector<json::value> all;
    std::istringstream lines(noted());
    for (std::string line; std::getline(lines, line);) all.push_back(parse_json(line));
    return all;
  }

  static std::string prints(std::string_view text) { return fmt::format("echo '{}'", text); }
  static std::string decides(std::string_view decision) {
    return prints(fmt::format(R"({{"hookSpecificOutput": {{"hookEventName": "PreToolUse", "permissionDecision": "{}",
      "permissionDecisionReason": "house rules"}}}})",
                              decision));
  }
  // Allows the call, with the input that this filter of jq makes.
  static std::string rewrites(std::string_view filter) {
    return fmt::format(
        R"(jq '{{hookSpecificOutput: {{permissionDecision: "allow", updatedInput: (.tool_input | {})}}}}')", filter);
  }

  static constexpr std::string_view note_input = R"(cat >>"$NOTES/log")";
  Scratch notes;  // $NOTES to the hooks.

 private:
  json::object events_;
};

inline Reply patches(std::string_view body) {
  return calls("apply_patch", {{"input", fmt::format("*** Begin Patch\n{}*** End Patch\n", body)}});
}

}  // namespace tenon::test
