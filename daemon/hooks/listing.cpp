#include "daemon/hooks/listing.hpp"

#include <fmt/format.h>

#include "daemon/config/additions.hpp"
#include "daemon/config/guarded.hpp"
#include "daemon/hooks/selection.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::hooks {
namespace {

std::string as_code(const std::string& text) { return code_span(config::on_one_line(text)); }

std::string line_for(const Hook& hook) {
  std::string line = "- " + as_code(hook.event);
  if (!hook.matcher.empty()) line += " of " + as_code(hook.matcher);
  if (!hook.condition.empty()) line += " if " + as_code(hook.condition);
  if (!hook.command.empty()) line += ": " + as_code(config::command_line(hook));
  if (hook.async) line += ", in the background";
  if (hook.timeout > 0) line += fmt::format(", for at most {:g} s", hook.timeout);
  if (const std::string problem = problem_with(hook); !problem.empty()) line += ". It does not run: " + problem;
  return line + '\n';
}

std::string sections_for(const std::vector<Hook>& hooks, std::string_view remark) {
  std::string text;
  for (std::size_t n = 0; n < hooks.size(); ++n) {
    if (n == 0 || hooks[n].file != hooks[n - 1].file)
      text += fmt::format("\nIn {}{}:\n\n", as_code(to_utf8(hooks[n].file)), remark);
    text += line_for(hooks[n]);
  }
  return text;
}

}  // namespace

std::string list_hooks(const config::Config& config) {
  std::string text = sections_for(config.hooks, "");
  if (!config.trusted) text += sections_for(config::hooks_needing_trust(*config.sources), ", waiting for /trust");
  if (text.empty()) text = "No hooks are in effect.\n";
  for (const std::string& warning : config.warnings) text += fmt::format("\n{}\n", as_code(warning));
  return std::string(trim(text));
}

}  // namespace tenon::hooks
