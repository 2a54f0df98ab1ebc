#include "daemon/agent/call_host.hpp"

#include <fmt/format.h>

#include "daemon/agent/gate.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/hooks/call_hooks.hpp"
#include "daemon/lsp/attendant.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

std::string agent_lacking(std::string_view tool, const session::Session& session, const CallRules& rules) {
  if (tool.empty()) return "";
  if (rules.agent != nullptr && !rules.agent->may_use(tool)) return rules.agent->name;
  for (auto above = session.family.parent; above && rules.catalogue != nullptr; above = above->family.parent) {
    const extensions::AgentSpec* agent = rules.catalogue->find_agent(above->state().setting("agent"));
    if (agent == nullptr || !agent->may_use(tool)) return above->state().setting("agent");
  }
  return "";
}

}  // namespace

CallHost::CallHost(session::Session& session, const ToolCall& call, const tools::Call& prepared, const CallRules& rules)
    : session(session),
      call(call),
      rules(rules),
      prepared_(prepared),
      refusing_agent_(agent_lacking(prepared.tool, session, rules)),
      gate_(std::make_shared<Gate>(session, rules.home, rules.config, rules.unattended)),
      turn_(session.state().turn_seq),
      stop_(session.prompts.stop_token()) {}

ToolResult CallHost::execute() {
  tools::Context context{session.workspace(), session.runner(), *this, stop_, rules.output_limit};
  const undo::Source source{session.id(), turn_, call.id};
  hooks::CallHooks hooks(rules.hooks, source, call, prepared_, context);
  lsp::Attendant attendant(*this, context);
  ToolResult result;
  try {
    const ToolKind kind = prepared_.intent.kind;
    if (!refusing_agent_.empty()) {
      throw Error(fmt::format("Refused: the agent \"{}\" does not have the tool {}. Do not try it in another way.",
                              refusing_agent_, prepared_.tool));
    }
    const Advice advice = hooks.advise(*gate_);
    if (tools::may_change(prepared_)) session::refuse_placeholder(hooks.call());
    gate_->authorize(hooks.call(), hooks.prepared(), context, advice);
    if (stop_.stop_requested()) throw Cancelled();
    if (kind != ToolKind::read) {  // A read is over before anyone could see it start.
      net::post([&audience = session.audience, id = call.id] { audience.tell(event::CallStarted{id}); });
    }
    attendant.prepare(hooks.prepared().intent);
    result = rules.checkpoints.record(source, hooks.prepared(), context);
    hooks.review(result);
  } catch (const Cancelled&) {
    result = ToolResult::interrupted("Never started: the user interrupted the turn.");
  } catch (const std::exception& error) {
    result = ToolResult::failure(error.what());
  }
  attendant.follow_up(prepared_.intent, result);
  hooks.annotate(result);
  result.call = call.id;
  return result;
}

void CallHost::authorize(const Step& step, tools::Context& context) const {
  const ToolCall as_call{call.id, call.name, step.arguments.value_or(call.arguments)};
  const tools::Call prepared{.intent = step.intent, .tool = prepared_.tool};
  hooks::CallHooks hooks(step.arguments ? rules.hooks : nullptr, {session.id(), turn_, call.id}, as_call, prepared,
                         context);
  Advice advice = hooks.advise(*gate_);
  if (advice.original != nullptr) throw Error("Refused by the user's hook, which would change: " + step.intent.title);
  advice.is_covered = step.is_covered;
  gate_->authorize(as_call, prepared, context, advice);
}

void CallHost::show_output(std::string text) {
  net::post([&session = session, id = call.id, text = std::move(text)] { session.show_output(id, text); });
}

std::optional<std::string> CallHost::ask(const std::string& question, const std::vector<std::string>& choices) {
  if (rules.unattended) return std::nullopt;
  const auto answer = session::wait_for_answer(session, event::Inquiry{call.id, question, choices}, stop_);
  if (!answer || answer->text.empty()) return std::nullopt;
  for (std::size_t n = 0; n < choices.size(); ++n) {
    if (answer->text == std::to_string(n + 1) && std::ranges::count(choices, answer->text) == 0) return choices[n];
  }
  return answer->text;
}

bool CallHost::may_read(const fs::path& file) const { return gate_->may_read(file); }

std::string CallHost::reading_rules() const { return gate_->reading_rules(); }

bool CallHost::may_change(const fs::path& file) const { return gate_->may_change(file); }

}  // namespace tenon::agent
