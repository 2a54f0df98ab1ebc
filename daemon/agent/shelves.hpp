// Tools that stay out of the prompt, built in or not: tool_search describes them, and call_tool runs them.
#pragma once

#include "daemon/agent/call_host.hpp"
#include "tools/shelf.hpp"

namespace tenon::agent {

// A source of tools that differ by session. A built-in one needs only tools::Placing::shelf.
struct Shelf {
  // A few words on what the session has here, or nothing. On the loop, with no I/O.
  std::function<std::string(const session::Session&, const config::Config&)> label;
  // On a worker. It adds what may fit the query, and unless it is `patient`, only what it can get soon.
  std::function<void(tools::Stock&, CallHost&, const std::string& query, bool patient)> fill;
};

// Before any other thread uses the toolbox.
void add_shelf(Shelf shelf);

// The line that tells the model what there is to find. Empty if there is nothing.
std::string shelf_line(const session::Session& session, const config::Config& config);

// Adds the two tools, with that line at the end of tool_search's description, unless it is empty. For a small window,
// the spare ones of `offered` go on the shelf.
void add_shelf_doors(std::vector<ToolSpec>& offered, const std::string& line, std::int64_t window);

// The line that these tools were given.
std::optional<std::string_view> shelf_line_in(const std::vector<ToolSpec>& tools);

}  // namespace tenon::agent
