#include "tools/files/write.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/files/plan.hpp"
#include "tools/files/title.hpp"

namespace tenon::tools {
namespace {

// Returns what to report.
std::string fill(Plan& plan, std::string_view content) {
  Plan::File& file = plan.file(0);
  file.replace_all(content);
  if (!file.bytes) return fmt::format("Created {}.", file.name);
  const std::string_view endings = file.text == content ? "" : " Its CRLF line endings were kept.";
  if (file.text == file.original.text()) return fmt::format("{} already has this content.{}", file.name, endings);
  return fmt::format("Wrote {}.{}", file.name, endings);
}

}  // namespace

Intent Write::intent() const {
  check_file_path(path);
  return {ToolKind::edit, title_of("Write", path), {path}};
}

ToolResult Write::run(Context& context) const {
  Plan plan(context.workspace, {path});
  const std::string report = fill(plan, content);
  return plan.carry_out(report + plan.review(context));
}

std::vector<FileDiff> Write::preview(Context& context) const {
  Plan plan(context.workspace, {path});
  fill(plan, content);
  plan.review(context);
  return plan.diffs();
}

}  // namespace tenon::tools
