#pragma once

#include "daemon/policy/modes.hpp"
#include "daemon/session/session.hpp"
#include "tools/tool.hpp"

namespace tenon::agent {

// Takes one call through policy and runs it. It is made on the loop and used on a worker, from where it reaches the
// session only by way of the loop.
class CallHost final : public tools::Host {
 public:
  CallHost(session::Session& session, const ToolCall& call, const tools::Call& prepared, bool unattended);

  // Never throws.
  ToolResult execute(std::size_t output_limit);

  void show_output(std::string text) override;
  std::optional<std::string> ask(const std::string& question, const std::vector<std::string>& choices) override;

 private:
  // Throws Error with the refusal, in words for the model and the user.
  void authorize(tools::Context& context);
  std::optional<std::string> wait_for_answer(event::Question question);
  void log_approval(bool allowed);

  session::Session& session_;
  const ToolCall& call_;
  const tools::Call& prepared_;
  const policy::Mode& mode_;
  bool unattended_;
  std::stop_token stop_;
};

}  // namespace tenon::agent
