#include "tools/search/ripgrep.hpp"

#include <algorithm>
#include <utility>

#include <sys/wait.h>
#include <unistd.h>

#include "protocol/types/text.hpp"
#include "tools/search/hits.hpp"
#include "tools/shell/runner.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_errors = 2000;

// Without the prefix of newer versions, and without advice on flags that the model cannot pass.
std::string_view complaint(std::string_view errors) {
  if (errors.starts_with("rg: ")) errors.remove_prefix(4);
  return trim(errors.substr(0, errors.find("\n\nConsider ")));
}

}  // namespace

bool in_repository(fs::path folder) {
  for (; ::access((folder / ".git").c_str(), F_OK) != 0; folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return false;
  }
  return true;
}

Ripgrep::Ripgrep(Context& context, fs::path folder, const std::string& file)
    : context_(context), folder_(std::move(folder)), target_("./" + file) {
  const auto program = context.runner.find_program("rg", context.workspace.options().root);
  if (!program) {
    throw Error("ripgrep (rg) is not installed. Ask the user to install it; until then use grep and find with bash.");
  }
  arguments_ = {*program, "--no-config", "--null", "--hidden", "--glob=!.git", "--no-ignore-messages"};
  // A .gitignore counts without a repository too. Inside one, this flag would let those above its root count.
  if (!in_repository(folder_)) arguments_.emplace_back("--no-require-git");
  if (!file.empty()) arguments_.emplace_back("--text");
}

// It starts in the folder, because ripgrep 13 misapplies the ignore files above a folder that is an argument.
Process Ripgrep::start(const std::vector<std::string>& options) const {
  Command command{.arguments = arguments_, .folder = folder_, .separate_errors = true};
  command.arguments.insert(command.arguments.end(), options.begin(), options.end());
  command.arguments.push_back(target_);
  return context_.runner.start(command);
}

Ripgrep::Outcome Ripgrep::run(const std::vector<std::string>& options, Clock::duration limit,
                              const std::function<bool(std::string_view)>& take) const {
  const auto deadline = Clock::now() + limit;
  Process process = start(options);
  while (!process.status() && !process.gone() && process.wait(deadline, context_.stop)) {
    if (!take(process.output)) return {};
    process.output.clear();
    process.errors.resize(head(process.errors, max_errors).size());
  }
  if (context_.stop.stop_requested()) throw Cancelled();
  if (!process.status() && !process.gone()) return {};

  const int status = process.status().value_or(-1);
  if (!WIFEXITED(status)) throw Error("ripgrep was killed before it finished. Try again, with a narrower path.");
  if (WEXITSTATUS(status) <= 1) return {.finished = true};  // 1 is for no match.
  const std::string_view message = complaint(process.errors);
  if (message.starts_with("./")) return {.finished = true, .unreadable = summary(message.substr(2), 200)};
  std::string text = "ripgrep cannot search: " + printable(message);
  if (message.find("regex") != npos || message.find("literal") != npos) {
    text +=
        "\nEscape ( ) [ ] { } . * + ? with a backslash, or set literal. "
        "A match lies within one line, and there is no look-around or backreference.";
  }
  throw Error(text);
}

// Its debug log names each path that it skips. Listing with --no-ignore would have to walk all of node_modules.
LeftOut Ripgrep::left_out(const std::vector<std::string>& options) const {
  std::vector<std::string> listing = options;
  listing.insert(listing.end(), {"--files", "--debug"});
  const auto deadline = Clock::now() + std::chrono::seconds(2);
  Process process = start(listing);
  LeftOut left;
  bool any_listed = false;
  HitReader reader(false);
  while (!process.status() && !process.gone() && process.wait(deadline, context_.stop)) {
    for (const Hit& file : reader.read(std::exchange(process.output, {}))) {
      any_listed = true;
      if (std::string path = file.path.substr(2); !context_.host.may_read(folder_ / path))
        left.withheld.push_back(std::move(path));
    }
    std::string_view log = process.errors;
    for (std::size_t end = 0; (end = log.find('\n')) != npos; log.remove_prefix(end + 1)) {
      constexpr std::string_view before = ": ignoring ./";
      const std::string_view line = log.substr(0, end);
      const std::size_t from = line.find(before);
      const std::size_t to = line.find(": Ignore(IgnoreMatch(Gitignore(", from);
      if (to == npos) continue;
      std::string& path = left.ignored.emplace_back(line.substr(0, to).substr(from + before.size()));
      if (std::error_code unknown; fs::is_directory(fs::symlink_status(folder_ / path, unknown))) path += '/';
    }
    process.errors.erase(0, process.errors.size() - log.size());
  }
  left.everything = process.status() && !any_listed && !left.ignored.empty();
  return left;
}

}  // namespace tenon::tools
