#include "daemon/git/diffs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/git/branches.hpp"
#include "daemon/git/diff_text.hpp"
#include "daemon/policy/secret_files.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/quiet_host.hpp"
#include "tools/shell/bash.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::git {
namespace {

constexpr std::size_t max_unseen = std::size_t{16} << 20;

// Its whole output, which no client is shown. A part of it could not be filtered.
ToolResult run_unseen(const std::string& command, const tools::Context& context) {
  tools::QuietHost quiet;
  tools::Context unseen{context.workspace, context.runner, quiet, context.stop, 2 * max_unseen, context.confinement};
  ToolResult result = tools::Bash{command}.run(unseen);
  if (std::get<Text>(result.content.at(0)).text.size() > max_unseen)
    throw Error(fmt::format("The change is over the limit of {} MiB. Look at a part of it.", max_unseen >> 20));
  return result;
}

class Withholding {
 public:
  explicit Withholding(const tools::Context& context)
      : host_(context.host), project_(context.workspace.options().root) {}

  // `name` is from the top of the work tree.
  bool takes(const std::string& name) {
    if (!policy::is_secret(name) && (!is_inside(top_ / name, project_) || host_.may_read(top_ / name))) return false;
    names_.push_back(summary(name, 200));
    return true;
  }

  ToolResult told_in(ToolResult result) const {
    if (names_.empty()) return result;
    std::get<Text>(result.content.at(0))
        .text.insert(0, fmt::format("[Left out, as secret or kept from being read: {}]\n",
                                    summary(fmt::to_string(fmt::join(names_, ", ")), 1000)));
    return result;
  }

 private:
  const tools::Host& host_;
  fs::path project_;
  fs::path top_ = tools::work_tree_of(project_);
  std::vector<std::string> names_;
};

}  // namespace

ToolResult local_diff(const std::string& command, tools::Context& context) {
  // The names are listed where the command itself runs, as git may start the repository's filters. In base64, they keep
  // their bytes.
  ToolResult listing =
      run_unseen(command + " --format= --name-only --no-renames --no-relative -z -- 2>/dev/null | base64 -w0", context);
  if (listing.status != ToolStatus::completed) return listing;
  const std::string printed = text_of(listing.content);

  Withholding withholding(context);
  std::string exclusions;
  for (const std::string& name : tools::names_in(from_base64(printed.substr(0, printed.find_first_of("\n["))))) {
    if (withholding.takes(name)) exclusions += ' ' + shell_word(":(top,exclude,literal)" + name);
  }
  return withholding.told_in(tools::Bash{command + (exclusions.empty() ? " --" : " -- :/" + exclusions)}.run(context));
}

ToolResult fetched_diff(const std::string& command, tools::Context& context) {
  ToolResult result = run_unseen(command, context);
  Withholding withholding(context);
  std::string& text = std::get<Text>(result.content.at(0)).text;
  text = shortened(without_files(text, [&](const std::string& name) { return withholding.takes(name); }),
                   context.output_limit);
  return withholding.told_in(std::move(result));
}

}  // namespace tenon::git
