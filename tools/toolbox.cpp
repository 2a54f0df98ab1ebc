#include "tools/toolbox.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/arguments.hpp"
#include "tools/documents/notebook_tool.hpp"
#include "tools/files/apply_patch.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/edit.hpp"
#include "tools/files/read.hpp"
#include "tools/files/write.hpp"
#include "tools/mcp/names.hpp"
#include "tools/search/glob.hpp"
#include "tools/search/grep.hpp"
#include "tools/search/replace_in_files.hpp"
#include "tools/session/ask.hpp"
#include "tools/session/todo.hpp"
#include "tools/shell/bash.hpp"
#include "tools/shell/job_tool.hpp"

namespace tenon::tools {
namespace {

bool is_offered(Placing place) { return place == Placing::prompt || place == Placing::spare; }

struct Listing {
  Tool tool;
  std::string_view aliases;  // What other agents call it, as plain names.
  std::optional<Editing> only_for;
  Placing place = Placing::prompt;
};

RunForeign run_foreign;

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
      {make_tool<NotebookTool>(), "notebookedit", {}, Placing::shelf},
      {make_tool<ReplaceInFiles>(), "searchandreplace findandreplace", {}, Placing::shelf},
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

// Some models write "functions.read". But "test.sh" is no shell.
std::string_view unqualified(std::string_view name) {
  const std::size_t dot = name.find('.');
  const bool is_qualified = is_among(plain_name(name.substr(0, dot)), "functions function tools tool defaultapi");
  return is_qualified ? name.substr(dot + 1) : name;
}

const Tool& find_tool(std::string_view name) {
  const std::string plain = plain_name(unqualified(name));
  for (const auto& [tool, aliases, only_for, place] : listings()) {
    if (plain == plain_name(tool.name) || (!plain.empty() && is_among(plain, aliases))) return tool;
  }
  std::vector<std::string> names;
  for (const auto& [tool, aliases, only_for, place] : listings()) {
    // Few models know how to write a patch.
    if (only_for != Editing::patches && is_offered(place)) names.push_back(signature(tool));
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
    const bool changes = may_change(call);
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

Call bind_foreign(const ToolCall& call) {
  const auto name = std::make_shared<const std::string>(call.name);  // The call's `tool` is a view of it.
  auto arguments = from_json<json::object>(parse_json(trim(call.arguments).empty() ? "{}" : call.arguments));
  std::string title = mcp::title_of(*name, arguments);
  const auto run = [name, arguments = std::move(arguments)](Context& context) {
    return run_foreign(*name, arguments, context);
  };
  return {{.title = std::move(title)}, [run](Context& context) { return run_changing(run, context); }, {}, *name};
}

bool is_wrapped(const ToolCall& call) { return !call.problem && plain_name(unqualified(call.name)) == "calltool"; }

ToolSpec spec_of(const Tool& tool) {
  return {std::string(tool.name), std::string(tool.description), serialize(tool.schema)};
}

Call failing(const ToolCall& call, std::string why) {
  return {{.title = summary(call.name, 80)}, [why = std::move(why)](Context&) { return ToolResult::failure(why); }};
}

}  // namespace

void add_tool(Tool tool, std::string_view aliases, Placing place) {
  if (!has_tool(plain_name(tool.name))) listings().push_back({std::move(tool), aliases, {}, place});
}

void set_foreign_tools(RunForeign run) { run_foreign = std::move(run); }

bool has_tool(std::string_view plain) {
  return std::ranges::any_of(listings(), [&](const Listing& each) { return plain_name(each.tool.name) == plain; });
}

std::vector<ToolSpec> tool_specs(Placing place) {
  std::vector<ToolSpec> specs;
  for (const Listing& each : listings()) {
    if (each.place == place) specs.push_back(spec_of(each.tool));
  }
  return specs;
}

std::vector<ToolSpec> tool_specs(Editing editing) {
  std::vector<ToolSpec> specs;
  for (const Listing& each : listings()) {
    if (is_offered(each.place) && each.only_for.value_or(editing) == editing) specs.push_back(spec_of(each.tool));
  }
  return specs;
}

ToolCall unwrapped(ToolCall call) {
  if (!is_wrapped(call)) return call;
  try {
    const auto outer = from_json<json::object>(parse_json(call.arguments));
    const json::value* name = outer.if_contains("name");
    if (name == nullptr || !name->is_string()) throw BadInput("name is missing");
    json::value inner = outer.contains("arguments") ? outer.at("arguments") : nullptr;
    if (outer.size() > 1 + outer.count("arguments")) throw BadInput("the tool's own belong inside \"arguments\"");
    if (inner.is_string()) inner = parse_json(inner.get_string());
    if (!inner.is_object() && !inner.is_null()) throw BadInput("arguments must be an object");
    return unwrapped({call.id, std::string(name->get_string()), inner.is_null() ? "{}" : serialize(inner)});
  } catch (const BadInput& error) {
    call.problem =
        fmt::format("Invalid arguments: {}. Nothing was done. Call call_tool{{name, arguments}}.", error.what());
    return call;
  }
}

Call prepare(const ToolCall& call) {
  if (is_wrapped(call)) return prepare(unwrapped(call));
  if (call.problem) return failing(call, *call.problem);
  try {
    if (is_foreign(call.name) && run_foreign) return bind_foreign(call);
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
