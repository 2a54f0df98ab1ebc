#include "daemon/agent/shelves.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/extensions/specs.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

std::vector<Shelf> shelves;

constexpr std::int64_t small_window = 12'000;

// Those that had no room when the prefix was made, whatever the window is now.
std::vector<ToolSpec> spared_from(const Prefix& prefix) {
  std::vector<ToolSpec> spare = tools::tool_specs(tools::Placing::spare);
  std::erase_if(spare,
                [&](const ToolSpec& tool) { return std::ranges::count(prefix.tools, tool.name, &ToolSpec::name) > 0; });
  return spare;
}

struct ToolSearch {
  static constexpr std::string_view name = "tool_search";
  static constexpr std::string_view description = "Find more tools, to run with call_tool. ";

  Arg<std::optional<std::string>, "Keywords, a server's name or exact tool names. Empty lists all"> query;

  tools::Intent intent() const {
    const std::string words = summary(query->value_or(""), 100);
    return {ToolKind::search, words.empty() ? "List more tools" : "Find tools for " + words};
  }

  ToolResult run(tools::Context& context) const {
    CallHost& host = CallHost::of(context);
    const std::string words = query->value_or("");
    const auto [settings, origin] = session::on_loop(
        [&] { return std::pair(policy::SessionSettings(host.session.state().settings), host.session.origin); });
    const policy::Policy policy =
        policy::make_policy(host.rules.config, settings, host.rules.home, host.session.cwd(), origin->environment);
    const std::vector<ToolSpec> spared = session::on_loop([&] { return spared_from(host.session.state().prefix); });
    for (bool patient = false;; patient = true) {
      tools::Stock stock{tools::tool_specs(tools::Placing::shelf)};
      std::ranges::copy(spared, std::back_inserter(stock.tools));
      for (const Shelf& shelf : shelves) shelf.fill(stock, host, words, patient);
      std::erase_if(stock.tools, [&](const ToolSpec& tool) {
        return policy.deny.matching(policy::Subject::tool, tool.name) != nullptr ||
               (host.rules.agent != nullptr && !host.rules.agent->may_use(tool.name));
      });
      if (patient || stock.is_whole || !tools::find_tools(stock, words).empty())
        return ToolResult::ok(tools::describe_tools(stock, words, context.output_limit));
    }
  }
};
BOOST_DESCRIBE_STRUCT(ToolSearch, (), (query))

// The toolbox unwraps its calls, so it is never bound.
tools::Tool call_tool() {
  return {"call_tool", "Run a tool that tool_search has described.",
          parse_json(R"({"type": "object", "required": ["name", "arguments"], "properties": {"name": {"type": "string"},
                         "arguments": {"type": "object", "additionalProperties": true}}})")};
}

}  // namespace

void add_shelf(Shelf shelf) {
  tools::add_tool(tools::make_tool<ToolSearch>(), "searchtools", tools::Placing::door);
  tools::add_tool(call_tool(), "", tools::Placing::door);
  shelves.push_back(std::move(shelf));
}

std::string shelf_line(const session::Session& session, const config::Config& config) {
  std::vector<std::string> labels;
  for (const ToolSpec& tool : tools::tool_specs(tools::Placing::shelf)) labels.push_back(tool.name);
  for (const Shelf& shelf : shelves) labels.push_back(shelf.label(session, config));
  std::erase(labels, "");
  return labels.empty() ? "" : fmt::format("It has {}.", fmt::join(labels, ", "));
}

void add_shelf_doors(std::vector<ToolSpec>& offered, const std::string& line, std::int64_t window) {
  if (line.empty()) return;
  std::vector<ToolSpec> doors = tools::tool_specs(tools::Placing::door);
  if (window < small_window) {
    std::vector<std::string> spared;
    for (const ToolSpec& tool : tools::tool_specs(tools::Placing::spare)) {
      if (std::erase_if(offered, [&](const ToolSpec& each) { return each.name == tool.name; }) > 0)
        spared.push_back(tool.name);
    }
    if (!spared.empty()) doors.front().description += fmt::format("Also {}. ", fmt::join(spared, " and "));
  }
  doors.front().description += line;
  std::ranges::move(doors, std::back_inserter(offered));
}

std::optional<std::string_view> shelf_line_in(const std::vector<ToolSpec>& tools) {
  const auto search = std::ranges::find(tools, ToolSearch::name, &ToolSpec::name);
  if (search == tools.end()) return std::nullopt;
  const std::string_view text = search->description;
  return text.substr(std::min(text.rfind("It has "), text.size()));
}

}  // namespace tenon::agent
