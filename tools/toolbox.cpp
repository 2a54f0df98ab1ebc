#include "tools/toolbox.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/arguments.hpp"
#include "tools/files/apply_patch.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/edit.hpp"
#include "tools/files/read.hpp"
#include "tools/files/write.hpp"
#include "tools/search/glob.hpp"
#include "tools/search/grep.hpp"
#include "tools/session/ask.hpp"
#include "tools/session/todo.hpp"
#include "tools/shell/bash.hpp"
#include "tools/shell/job_tool.hpp"

namespace tenon::tools {
namespace {

struct Listing {
  Tool tool;
  std::string_view aliases;  // What other agents call it, as plain names.
  std::optional<Editing> only_for;
};

// In the order of the prompt.
std::vector<Listing>& listings() {
  static std::vector<Listing> all{
      {make_tool<Read>(), "readfile view viewfile"},
      {make_tool<Write>(), "writefile createfile", Editing::replacements},
      {make_tool<Edit>(), "editfile multiedit strreplace replace", Editing::replacements},
      {make_tool<ApplyPatch>(), "patch", Editing::patches},
      {make_tool<Grep>(), "rg ripgrep grepsearch searchfilecontent"},
      {make_tool<Glob>(), "findfiles"},
      {make_tool<Bash>(), "shell sh shellcommand runcommand runshellcommand execcommand"},
      {make_tool<JobTool>(), "jobs bashoutput"},
      {make_tool<WriteTodos>(), "todos todowrite writetodos"},
      {make_tool<Ask>(), "askuser askuserquestion question"},
  };
  return all;
}

// Such as "read{path, offset?}".
std::string signature(const Tool& tool) {
  const Peek schema(tool.schema);
  std::vector<std::string> keys;
  for (const auto& property : schema["properties"].members()) {
    const bool required = std::ranges::count(schema["required"].items(), json::value(property.key())) > 0;
    keys.push_back(std::string(property.key()) + (required ? "" : "?"));
  }
  return fmt::format("{}{{{}}}", tool.name, fmt::join(keys, ", "));
}

const Tool& find_tool(std::string_view name) {
  // Some models write "functions.read". But "test.sh" is no shell.
  const std::size_t dot = name.find('.');
  const bool is_qualified = is_among(plain_name(name.substr(0, dot)), "functions function tools tool defaultapi");
  const std::string plain = plain_name(is_qualified ? name.substr(dot + 1) : name);
  for (const auto& [tool, aliases, only_for] : listings()) {
    if (plain == plain_name(tool.name) || is_among(plain, aliases)) return tool;
  }
  std::vector<std::string> names;
  for (const auto& [tool, aliases, only_for] : listings()) {
    if (only_for != Editing::patches) names.push_back(signature(tool));  // Few models know how to write a patch.
  }
  throw BadInput(fmt::format("There is no tool \"{}\". The tools are: {}.", summary(name, 80), fmt::join(names, ", ")));
}

// Without one of these a call would do something else than was meant: an append would overwrite.
void refuse_if_essential(const std::vector<std::string>& dropped) {
  constexpr std::string_view essential =
      "append mode dryrun encoding regex isregex useregex insertline startline endline occurrence "
      "dir directory folder cwd workdir args env stdin";
  for (const std::string& key : dropped) {
    if (is_among(key, essential)) {
      throw BadInput(fmt::format("there is no argument \"{}\", and without it the call would do something else", key));
    }
  }
}

ToolResult run_caught(const std::function<ToolResult(Context&)>& run, Context& context) {
  try {
    return run(context);
  } catch (const Cancelled&) {
    return ToolResult::interrupted("Interrupted before it finished.");
  } catch (const std::exception& error) {
    return ToolResult::failure(error.what());
  }
}

// Editors hear of what it changed, and the model of what an editor may overwrite.
ToolResult run_changing(const std::function<ToolResult(Context&)>& run, Context& context) {
  const auto unsaved = buffers().stamps_in(context.workspace.options().root);
  ToolResult result = run_caught(run, context);
  for (const auto& [path, stamp] : unsaved) {
    if (stamp.same_as(Stamp::at(path)) || !buffers().find(path)) continue;
    result.content.emplace_back(Text{to_utf8(fmt::format(
        "[{} changed on disk, but has unsaved changes in the user's editor, and saving those would overwrite it. "
        "Make the change with edit, or tell the user.]",
        context.workspace.display(path)))});
  }
  buffers().files_changed();
  return result;
}

Call bind_repaired(const Tool& tool, std::string_view arguments) {
  try {
    const auto [mended, dropped] =
        repair_arguments(parse_json(trim(arguments).empty() ? "{}" : arguments), tool.schema);
    Call call = tool.bind(mended);
    const bool changes = call.intent.kind == ToolKind::edit || call.intent.kind == ToolKind::execute;
    if (changes) refuse_if_essential(dropped);
    std::string note = summary(fmt::format("{}", fmt::join(dropped, ", ")), 200);
    call.run = [run = std::move(call.run), note = std::move(note), changes](Context& context) {
      ToolResult result = changes ? run_changing(run, context) : run_caught(run, context);
      if (!note.empty()) result.content.emplace_back(Text{"[Ignored unknown arguments: " + note + "]"});
      return result;
    };
    return call;
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("Invalid arguments: {}. Nothing was done. Call {}.", error.what(), signature(tool)));
  }
}

Call failing(const ToolCall& call, std::string why) {
  return {{.title = summary(call.name, 80)}, [why = std::move(why)](Context&) { return ToolResult::failure(why); }};
}

}  // namespace

void add_tool(Tool tool, std::string_view aliases) {
  if (std::ranges::none_of(listings(), [&](const Listing& each) { return each.tool.name == tool.name; }))
    listings().push_back({std::move(tool), aliases});
}

std::vector<ToolSpec> tool_specs(Editing editing) {
  std::vector<ToolSpec> specs;
  for (const auto& [tool, aliases, only_for] : listings()) {
    if (only_for.value_or(editing) != editing) continue;
    specs.push_back({std::string(tool.name), std::string(tool.description), serialize(tool.schema)});
  }
  return specs;
}

Call prepare(const ToolCall& call) {
  if (call.problem) return failing(call, *call.problem);
  try {
    return bind_repaired(find_tool(call.name), call.arguments);
  } catch (const std::exception& error) {
    return failing(call, error.what());
  }
}

const json::value* schema_of_tool(std::string_view name) {
  const auto found = std::ranges::find(listings(), name, [](const Listing& each) { return each.tool.name; });
  return found == listings().end() ? nullptr : &found->tool.schema;
}

}  // namespace tenon::tools
