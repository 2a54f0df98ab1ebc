#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <unordered_map>

#include <sys/types.h>

#include "protocol/types/conversation.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::tools {

class Index;
class Witness;

// One session's view of the files: its folder, and what the model knows of them. Any thread may use it.
class Workspace {
 public:
  struct Options {
    fs::path root;  // Absolute, with links resolved.
    fs::path home;  // What "~" stands for.
    mode_t umask = 022;
    std::string encoding;  // Of files that are not Unicode, where no .editorconfig names one. May be empty.
    fs::path config_home;  // XDG_CONFIG_HOME. May be empty.
  };

  Workspace() = default;
  explicit Workspace(Options options) : options_(std::move(options)) {}

  // Only while no tool runs.
  void configure(Options options) { options_ = std::move(options); }
  const Options& options() const { return options_; }

  // Makes a path from the model absolute. No I/O.
  fs::path absolute(std::string_view path) const;
  // Also follows every link, a dangling one too: this is the file that would really be touched. Throws Error.
  fs::path resolve(std::string_view path) const;
  // Relative to the root where it lies below it.
  std::string display(const fs::path& path) const;

  // The session calls this for each file in a logged result, so that it survives a restart. Tools do not.
  void remember(const SeenFile& file);
  std::optional<std::string> seen_fingerprint(const fs::path& resolved) const;
  std::vector<SeenFile> seen_files() const;
  void forget_seen();

  // Shared with the project's other sessions. Getting it does no I/O.
  std::shared_ptr<Index> index() const;

  Witness* witness = nullptr;  // Of the commits of the call that is running.

 private:
  Options options_;
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::string> seen_;
  mutable std::shared_ptr<Index> index_;
};

}  // namespace tenon::tools
