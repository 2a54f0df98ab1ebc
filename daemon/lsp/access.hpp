#pragma once

#include "daemon/agent/call_host.hpp"
#include "daemon/lsp/server.hpp"

namespace tenon::lsp {

// Unless the settings or TENON_LSP turn language servers off.
bool are_enabled(const config::Config& config, const Environment& environment);

// A call's way to the servers of its session's project. On its worker.
class Access {
 public:
  explicit Access(tools::Context& context);

  bool is_in_project(const fs::path& file) const;
  bool is_installed(const Kind& kind) const;

  // Null if it is not installed. It needs the user's consent. Throws Error if it keeps failing.
  std::shared_ptr<Server> start(const Kind& kind) const;

  // Asks for that consent if need be. Both throw Error, in words for the model.
  std::shared_ptr<Server> require(const Kind& kind) const;
  std::shared_ptr<Server> require_for(const fs::path& file) const;

  // Asks whether `program` and its like may run, unless that is decided. Throws Cancelled.
  bool obtain_consent(std::string_view program) const;

  // Null where there is none, or the settings want none.
  std::shared_ptr<const tools::Confinement> sandbox() const;

  tools::Context& context;
  agent::CallHost& host;
  const config::Config& config;
  const fs::path& project;

 private:
  std::optional<fs::path> program_of(const Kind& kind) const;
  Environment environment_for(const Kind& kind) const;

  std::shared_ptr<const session::Origin> origin_;
};

// Runs `work` once more if the server has gone meanwhile.
template <class Work>
auto outlasting_a_crash(const Work& work) try {
  return work();
} catch (const Gone&) {
  return work();
}

}  // namespace tenon::lsp
