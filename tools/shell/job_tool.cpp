#include "tools/shell/job_tool.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/shell/bash.hpp"
#include "tools/shell/jobs.hpp"

namespace tenon::tools {

// Some models fill in every argument, so zero and empty text stand for none.
Intent JobTool::intent() const {
  const int job = id.value_or(0);
  const std::string text = input->value_or("");
  if (!(wait->value_or(0) >= 0)) throw BadInput("wait cannot be below 0");
  const bool waits = wait->value_or(0) > 0 || !until->value_or("").empty();
  if (job == 0 && (!text.empty() || waits || stop.value_or(false))) throw BadInput("id is missing");
  if (job == 0) return {.title = "List jobs"};
  if (!text.empty()) {
    return {.kind = ToolKind::execute,
            .title = fmt::format("Type into job {}: {}", job, summary(text, 100)),
            .command = text,
            .job = job};
  }
  return {.title = fmt::format("{} job {}", stop.value_or(false) ? "Stop" : waits ? "Wait for" : "Read", job)};
}

ToolResult JobTool::run(Context& context) const {
  Jobs& jobs = *context.runner.job_table();
  const int job = id.value_or(0);
  if (job == 0) return ToolResult::ok(jobs.overview());
  Jobs::Wish wish{.stop = stop.value_or(false), .until = until->value_or("")};
  if (!input->value_or("").empty()) wish.input = *input;
  if (wish.input) context.runner.renew_sandbox(context.stop);
  if (wait->value_or(0) > 0 || !wish.until.empty()) wish.wait = time_limit(*wait);
  try {
    std::string text = jobs.attend(job, wish, context.output_limit, context.stop);
    return context.stop.stop_requested() ? ToolResult::interrupted(std::move(text)) : ToolResult::ok(std::move(text));
  } catch (const NotFound&) {
    return ToolResult::failure(fmt::format("There is no job {}.\n{}", job, jobs.overview()));
  }
}

}  // namespace tenon::tools
