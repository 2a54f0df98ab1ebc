#include "daemon/git/diffs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/git/branches.hpp"
#include "daemon/policy/secret_files.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/quiet_host.hpp"
#include "tools/shell/bash.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::git {

ToolResult diff_without_secrets(const std::string& command, tools::Context& context) {
  // The names are listed where the command itself runs, as git may start the repository's filters. In base64, they keep
  // their bytes.
  tools::QuietHost quiet;
  tools::Context unseen{context.workspace, context.runner, quiet, context.stop, 64 << 20, context.confinement};
  ToolResult listing =
      tools::Bash{command + " --format= --name-only --no-renames --no-relative -z -- 2>/dev/null | base64 -w0"}.run(
          unseen);
  if (listing.status != ToolStatus::completed) return listing;
  const std::string printed = text_of(listing.content);
  const std::string names = from_base64(printed.substr(0, printed.find_first_of("\n[")));

  const fs::path project = context.workspace.options().root, top = tools::work_tree_of(project);
  std::string exclusions;
  std::vector<std::string> withheld;
  for (std::size_t at = 0, end = 0; (end = names.find('\0', at)) != npos; at = end + 1) {
    const std::string name = names.substr(at, end - at);
    if (!policy::is_secret(name) && (!is_inside(top / name, project) || context.host.may_read(top / name))) continue;
    exclusions += ' ' + shell_word(":(top,exclude,literal)" + name);
    withheld.push_back(summary(name, 200));
  }
  ToolResult result = tools::Bash{command + (withheld.empty() ? " --" : " -- :/" + exclusions)}.run(context);
  if (!withheld.empty()) {
    std::get<Text>(result.content.at(0))
        .text.insert(0, fmt::format("[Left out, as secret or kept from being read: {}]\n",
                                    summary(fmt::to_string(fmt::join(withheld, ", ")), 1000)));
  }
  return result;
}

}  // namespace tenon::git
