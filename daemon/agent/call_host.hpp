#pragma once

#include "daemon/session/session.hpp"
#include "protocol/types/home.hpp"
#include "tools/tool.hpp"

namespace tenon::extensions {
struct AgentSpec;
struct Catalogue;
}  // namespace tenon::extensions

namespace tenon::hooks {
class TurnHooks;
}

namespace tenon::lsp {
struct Unchecked;
}

namespace tenon::undo {
class Checkpoints;
}

namespace tenon::agent {

class Gate;

// What the calls of a turn run with.
struct CallRules {
  const Home& home;
  const config::Config& config;
  undo::Checkpoints& checkpoints;
  bool unattended = false;
  std::size_t output_limit = 0;
  const extensions::Catalogue* catalogue = nullptr;
  const extensions::AgentSpec* agent = nullptr;
  hooks::TurnHooks* hooks = nullptr;
  lsp::Unchecked* unchecked = nullptr;  // The edits of the reply whose calls are running.
};

// Takes one call through policy and runs it. It is made on the loop and used on a worker, from where it reaches the
// session only by way of the loop.
class CallHost final : public tools::Host {
 public:
  CallHost(session::Session& session, const ToolCall& call, const tools::Call& prepared, const CallRules& rules);

  // For the tools that the daemon defines.
  static CallHost& of(tools::Context& context) { return dynamic_cast<CallHost&>(context.host); }

  // Never throws.
  ToolResult execute();

  // For what a running call turns out to do as well, such as reaching another host. It is judged as a call of its own,
  // and asks if need be. With `arguments`, hooks are asked too. Throws Error with the refusal, or Cancelled.
  struct Step {
    tools::Intent intent;
    std::optional<std::string> arguments;
    bool is_covered = false;  // See Advice.
  };
  void authorize(const Step& step, tools::Context& context) const;

  void show_output(std::string text) override;
  std::optional<std::string> ask(const std::string& question, const std::vector<std::string>& choices) override;
  bool may_read(const fs::path& file) const override;
  const Gate& gate() const { return *gate_; }
  std::string reading_rules() const override;
  bool may_change(const fs::path& file) const override;
  std::vector<std::string> hidden_keys() const override { return session.secrets.all(); }

  session::Session& session;
  const ToolCall& call;
  const CallRules& rules;

 private:
  const tools::Call& prepared_;
  std::string refusing_agent_;  // Its own or an ancestor's, that lacks the tool.
  std::shared_ptr<const Gate> gate_;
  Seq turn_;
  std::stop_token stop_;
};

}  // namespace tenon::agent
