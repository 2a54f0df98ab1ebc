// The daemon's side of the sandbox, and the seam for other systems. This one is made of bubblewrap.
#pragma once

#include <memory>
#include <set>
#include <stop_token>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "tools/shell/confinement.hpp"

namespace tenon::tools {

class OwnFiles;
class Survey;

// All block, and throw Error.
class Sandbox {
 public:
  Sandbox(const Confinement& confinement, const Environment& environment);

  // If not, another sandbox is needed.
  bool serves(const Confinement& confinement) const;

  // Makes the scratch folder, and returns the command that runs the runner in the sandbox and then removes that folder.
  std::vector<std::string> launch(const std::vector<std::string>& runner) const;
  const std::vector<std::string>& first_orders() const { return first_orders_; }

  // Of the next command.
  struct Terms {
    std::vector<std::string> orders;
    Environment environment;
    std::function<bool(const fs::path&)> may_make;
  };
  Terms terms(const Confinement& confinement, const Environment& environment, const std::stop_token& stop);

 private:
  void take_rules(const Confinement& confinement);
  void show_what_is_needed(const Environment& environment);
  void plan_caches(const Environment& environment);
  bool is_visible(const fs::path& path) const;
  Environment environment_from(const Environment& sessions, const std::vector<std::string>& passed) const;

  Confinement given_;
  std::vector<ino_t> inodes_;
  fs::path home_;
  Confinement rules_;  // Whose functions are set, and whose folders lie beside each other.
  std::vector<fs::path> writable_;
  std::vector<fs::path> shown_;  // Read-only, in folders that the sandbox replaces.
  std::set<std::string_view> private_caches_;
  std::vector<std::string> first_orders_;
  std::shared_ptr<OwnFiles> own_files_;
  std::shared_ptr<Survey> survey_;
  std::set<fs::path> first_sockets_;  // Those in its folders before any command ran.
  bool has_run_ = false;
  bool has_new_rules_ = false;
};

}  // namespace tenon::tools
