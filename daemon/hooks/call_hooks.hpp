#pragma once

#include "daemon/agent/gate.hpp"
#include "daemon/hooks/forms.hpp"
#include "daemon/undo/checkpoints.hpp"

namespace tenon::hooks {

class TurnHooks;
struct Answer;

// The hooks around one call, on its worker. Where there are none, it does nothing.
class CallHooks {
 public:
  // `turn` may be null.
  CallHooks(TurnHooks* turn, undo::Source source, const ToolCall& call, const tools::Call& prepared,
            tools::Context& context);

  // Those before the call, and those of a request for permission if the gate would make one.
  // Throws Error with the refusal, or Cancelled.
  agent::Advice advise(const agent::Gate& gate);

  // With the input that hooks have given it.
  const ToolCall& call() const { return changed_ ? changed_->first : call_; }
  const tools::Call& prepared() const { return changed_ ? changed_->second : prepared_; }

  // For a call that has run. Never throws.
  void review(ToolResult& result);

  // Adds what the hooks have for the model, whatever became of the call.
  void annotate(ToolResult& result);

 private:
  bool listens_for(std::string_view event) const;
  void consult(std::string_view event, agent::Advice& advice);
  // On the call's own forms, which they may change, and on its effects. Each is true if they allow all of those.
  bool consult_on_input(std::string_view event, agent::Advice& advice);
  bool consult_on_effects(std::string_view event, agent::Advice& advice);
  // One for each form.
  std::vector<Answer> fire(std::string_view event, const std::vector<Form>& forms, ToolResult* result);
  std::vector<Answer> ask_about(std::string_view event, const std::vector<Form>& forms, agent::Advice& advice);
  void change_input(const std::vector<Form>& forms);
  void notify(std::string text) const;

  TurnHooks* turn_;
  undo::Source source_;
  const ToolCall& call_;
  const tools::Call& prepared_;
  tools::Context& context_;
  std::optional<std::pair<ToolCall, tools::Call>> changed_;
  std::vector<std::string> notes_;
};

}  // namespace tenon::hooks
