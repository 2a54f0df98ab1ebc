#include "daemon/hooks/forms.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "daemon/hooks/patch_forms.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/policy.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/arguments.hpp"
#include "tools/toolbox.hpp"

namespace tenon::hooks {
namespace {

constexpr std::pair<std::string_view, std::string_view> tool_names[] = {
    {"bash", "Bash"},      {"read", "Read"},           {"write", "Write"},
    {"edit", "Edit"},      {"grep", "Grep"},           {"glob", "Glob"},
    {"todo", "TodoWrite"}, {"ask", "AskUserQuestion"}, {"present_plan", "ExitPlanMode"},
    {"job", "BashOutput"}, {"fetch", "WebFetch"},      {"web_search", "WebSearch"},
    {"agent", "Agent"},    {"skill", "Skill"},         {"tool_search", "ToolSearch"}};

struct Renaming {
  std::string_view tools, ours, theirs;
};
constexpr Renaming renamings[] = {{"read write edit", "path", "file_path"},
                                  {"bash agent", "background", "run_in_background"},
                                  {"grep", "ignore_case", "-i"},
                                  {"grep", "context", "-C"},
                                  {"web_search", "domains", "allowed_domains"},
                                  {"agent", "role", "subagent_type"}};

json::object renamed(json::object members, std::string_view tool, bool back) {
  for (const auto& [tools, ours, theirs] : renamings) {
    const json::value* found = members.if_contains(back ? theirs : ours);
    if (found == nullptr || !is_one_of(tool, tools)) continue;
    json::value value = *found;
    members.erase(back ? theirs : ours);
    members[back ? ours : theirs] = std::move(value);
  }
  if (json::value* time = members.if_contains("timeout"); tool == "bash" && time != nullptr) {
    const double given = Peek(*time).number();
    *time = back ? json::value(given / 1000) : json::value(std::llround(std::clamp(given * 1000, 0.0, 3.6e6)));
  }
  if (back && tool == "bash") members.erase("description");
  return members;
}

// Under their real names, whatever the model called them.
json::object repaired_arguments(const ToolCall& call, std::string_view tool) {
  json::value given = parse_json(trim(call.arguments).empty() ? "{}" : call.arguments);
  if (const json::value* schema = tools::schema_of_tool(tool))
    given = tools::repair_arguments(std::move(given), *schema).arguments;
  return Peek(given).members();
}

// For a tool that takes several files or replacements at once.
std::vector<json::object> parts_of(json::object arguments, const tools::Call& prepared) {
  std::vector<json::object> parts;
  const json::value all = arguments;
  if (prepared.tool == "read") {
    arguments.erase("paths");
    for (const std::string& path : prepared.intent.paths) parts.emplace_back(arguments)["path"] = path;
  } else if (prepared.tool == "edit") {
    arguments.erase("edits");
    for (const json::value& item : Peek(all)["edits"].items()) {
      json::object& part = parts.emplace_back(arguments);
      for (const auto& [key, value] : Peek(item).members()) {
        if (key != "path" || value != "") part[key] = value;
      }
    }
  }
  if (parts.empty()) parts.push_back(std::move(arguments));
  return parts;
}

void make_absolute(json::value& path, const tools::Workspace& workspace) {
  const std::string written(Peek(path).text());
  // After a link, ".." is not the folder before it.
  path = to_utf8(holds(written, "..") ? workspace.resolve(written) : workspace.absolute(written).lexically_normal());
}

std::string_view text_at(const Form& form, std::string_view key) {
  const json::value* value = form.input.if_contains(key);
  return value != nullptr ? Peek(*value).text() : "";
}

}  // namespace

std::vector<Form> forms_of(const ToolCall& call, const tools::Call& prepared, const tools::Workspace& workspace) {
  const std::string_view tool = prepared.tool;
  if (tool.empty()) return {};
  std::vector<Form> forms;
  if (json::object arguments = repaired_arguments(call, tool); tool == "apply_patch") {
    forms = forms_of_patch(Peek(arguments["input"]).text());
  } else if (const auto& typed = prepared.intent.command; tool == "job" && typed) {
    forms.push_back({"Bash", {{"command", *typed}}});
  } else {
    const auto* known = std::ranges::find(tool_names, tool, [](const auto& each) { return each.first; });
    for (json::object& part : parts_of(std::move(arguments), prepared)) {
      forms.push_back(
          {std::string(known != std::end(tool_names) ? known->second : tool), renamed(std::move(part), tool, false)});
    }
  }
  for (Form& form : forms) {
    if (is_one_of(form.name, "Read Write Edit")) make_absolute(form.input["file_path"], workspace);
  }
  return forms;
}

json::object arguments_for(const ToolCall& call, const tools::Call& prepared, const std::vector<Form>& forms) {
  const std::string_view tool = prepared.tool;
  json::object arguments = repaired_arguments(call, tool);
  if (tool == "apply_patch") return {{"input", patch_with(Peek(arguments["input"]).text(), forms)}};
  if (tool == "job" && prepared.intent.command) {
    arguments["input"] = text_at(forms[0], "command");
    return arguments;
  }
  if (forms.size() == 1) return renamed(forms[0].input, tool, true);
  json::array parts;
  for (const Form& form : forms)
    tool == "read" ? parts.emplace_back(text_at(form, "file_path"))
                   : parts.emplace_back(renamed(form.input, tool, true));
  json::object all;
  all[tool == "read" ? "paths" : "edits"] = std::move(parts);
  return all;
}

std::vector<Form> by_file(std::vector<Form> forms) {
  std::vector<Form> merged;
  for (Form& form : forms) {
    const std::string file(text_at(form, "file_path"));
    const bool edits = is_one_of(form.name, "Write Edit");
    if (edits && !policy::disk::exists(file)) continue;
    const auto earlier = std::ranges::find_if(merged, [&](const Form& each) {
      return form.name == "Edit" && each.name == "Edit" && text_at(each, "file_path") == file;
    });
    if (earlier == merged.end()) {
      merged.push_back(std::move(form));
      continue;
    }
    for (const char* key : {"old_string", "new_string"})
      earlier->input[key] = fmt::format("{}\n{}", text_at(*earlier, key), text_at(form, key));
  }
  return merged;
}

json::value response_of(const Form& form, const ToolResult& result) {
  const std::string text = text_of(result.content);
  const std::string_view file = text_at(form, "file_path");
  if (form.name == "Bash") {
    const std::string_view printed = std::string_view(text).substr(0, text.rfind("[Exit status 0]"));
    return json::object{{"stdout", printed.substr(0, printed.find_last_not_of('\n') + 1)},
                        {"stderr", ""},
                        {"interrupted", false},
                        {"isImage", false}};
  }
  if (form.name == "Read")
    return json::object{{"type", "text"}, {"file", json::object{{"filePath", file}, {"content", text}}}};
  if (is_one_of(form.name, "Write Edit")) return json::object{{"filePath", file}, {"success", true}};
  if (form.name.starts_with("mcp__")) return json::array(1, json::object{{"type", "text"}, {"text", text}});
  return json::object{{"content", text}, {"success", true}};
}

bool is_covered(const std::string& rule, const fs::path& folder, const Form& form, const tools::Call& prepared,
                const tools::Workspace& workspace) try {
  using policy::Subject;
  // With this as its only deny rule, a policy that allows all else says whether the rule applies.
  policy::Policy judge{policy::ModeId::bypass, {{folder}, workspace.options().home}};
  judge.deny.add(rule, judge.places);
  const tools::Intent& intent = prepared.intent;
  const Subject subject = judge.deny.all()[0].subject;
  const bool edits = intent.kind == ToolKind::edit;
  if ((subject == Subject::command) != intent.command.has_value() || (subject == Subject::edit) != edits) return false;

  policy::Action action{intent.kind, std::string(prepared.tool), {}, intent.command, intent.domain};
  for (const std::string& path : intent.paths) action.paths.push_back(workspace.absolute(path));
  if (const std::string_view file = text_at(form, "file_path"); !file.empty())
    action.paths = {workspace.absolute(file)};
  return judge.judge(action, [] { return false; }).verdict != policy::Verdict::allow;
} catch (const Error&) {
  return true;  // It may be a guard, so it runs.
}

}  // namespace tenon::hooks
