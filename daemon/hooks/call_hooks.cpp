#include "daemon/hooks/call_hooks.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/own_call.hpp"
#include "daemon/hooks/effects.hpp"
#include "daemon/hooks/recording.hpp"
#include "daemon/hooks/stay.hpp"
#include "daemon/hooks/turn_hooks.hpp"
#include "daemon/session/from_worker.hpp"
#include "tools/toolbox.hpp"

namespace tenon::hooks {
namespace {

Event event_for(std::string_view name, const Form& form, const ToolCall& call, const tools::Call& prepared,
                const ToolResult* result) {
  Event event{name,
              {{"tool_name", form.name}, {"tool_use_id", call.id}},
              form.name,
              {form.is_effect ? lowercase(form.name) : std::string(prepared.tool)}};
  event.fields["tool_input"] = form.input;
  if (form.name == "Edit") event.aliases.emplace_back("MultiEdit");
  if (form.name == "Agent") event.aliases.emplace_back("Task");
  if (result != nullptr && result->status == ToolStatus::completed) {
    event.fields["tool_response"] = response_of(form, *result);
  } else if (result != nullptr) {
    event.fields["error"] = text_of(result->content);
    event.fields["is_interrupt"] = false;
  }
  return event;
}

bool all_allow(const std::vector<Answer>& answers) {
  return !answers.empty() && std::ranges::count(answers, Decision::allow, &Answer::decision) == std::ssize(answers);
}

// Whether any answer has another input for its form, which the form then has.
bool take_inputs(const std::vector<Answer>& answers, std::vector<Form>& forms) {
  bool changes = false;
  for (std::size_t n = 0; n < answers.size(); ++n) {
    const std::optional<json::object>& input = answers[n].input;
    if (!input || *input == forms[n].input) continue;
    forms[n].input = *input;
    changes = true;
  }
  return changes;
}

[[noreturn]] void refuse_change() {
  throw Error("Refused by the user's hook, which would change what is written. Use edit or write.");
}

}  // namespace

CallHooks::CallHooks(TurnHooks* turn, undo::Source source, const ToolCall& call, const tools::Call& prepared,
                     tools::Context& context)
    : turn_(turn), source_(std::move(source)), call_(call), prepared_(prepared), context_(context) {}

bool CallHooks::listens_for(std::string_view event) const { return turn_ != nullptr && turn_->listens_for(event); }

agent::Advice CallHooks::advise(const agent::Gate& gate) {
  agent::Advice advice;
  if (turn_ != nullptr) turn_->heed_halt();
  if (listens_for("PreToolUse")) consult("PreToolUse", advice);
  if (listens_for("PermissionRequest") && gate.would_ask(prepared(), context_, advice))
    consult("PermissionRequest", advice);
  return advice;
}

void CallHooks::consult(std::string_view event, agent::Advice& advice) {
  advice.allows = consult_on_input(event, advice);
  if (has_effects(prepared()) && consult_on_effects(event, advice)) advice.allows = true;
}

bool CallHooks::consult_on_input(std::string_view event, agent::Advice& advice) {
  std::vector<Form> forms = forms_of(call(), prepared(), context_.workspace);
  const std::vector<Answer> answers = ask_about(event, forms, advice);
  if (!take_inputs(answers, forms)) return all_allow(answers);
  const auto* surrounded = prepared_.run.target<agent::Surrounded>();
  const agent::Arguments arguments = surrounded != nullptr ? surrounded->arguments : agent::Arguments::open_to_hooks;
  if (arguments == agent::Arguments::fixed) return false;
  if (arguments == agent::Arguments::exact) refuse_change();
  change_input(forms);
  advice.original = &prepared_;
  return all_allow(answers);
}

bool CallHooks::consult_on_effects(std::string_view event, agent::Advice& advice) {
  const auto is_wanted = [&](const char* name) {
    Event any = event_for(event, {name, {}, true}, call(), prepared(), nullptr);
    any.meets = [](const Selected& /*hook*/) { return true; };
    return !select(turn_->config_, any).empty();
  };
  if (!is_wanted("Edit") && !is_wanted("Write")) return false;
  std::vector<Form> forms = effects_foreseen(call(), context_);
  const std::vector<Answer> answers = ask_about(event, forms, advice);
  if (take_inputs(answers, forms)) refuse_change();
  return all_allow(answers);
}

std::vector<Answer> CallHooks::ask_about(std::string_view event, const std::vector<Form>& forms,
                                         agent::Advice& advice) {
  std::vector<Answer> answers = fire(event, forms, nullptr);
  turn_->heed_halt();
  for (const Answer& answer : answers) {
    if (answer.decision == Decision::deny) throw Error("Refused by the user's hook: " + answer.reason);
    if (answer.decision == Decision::ask) advice.asks = answer.reason;
  }
  return answers;
}

void CallHooks::change_input(const std::vector<Form>& forms) {
  ToolCall changed{call_.id, std::string(prepared_.tool), serialize(arguments_for(call(), prepared(), forms))};
  tools::Call bound = tools::prepare(changed);
  if (const auto* surrounded = prepared_.run.target<agent::Surrounded>())
    bound.run = agent::Surrounded{surrounded->around, surrounded->arguments, std::move(bound.run)};
  notes_.push_back(
      fmt::format("[The user's hook changed this call's arguments to: {}]", summary(changed.arguments, 2000)));
  notify(fmt::format("A hook changed the call to: {}", summary(bound.intent.title, 200)));
  changed_.emplace(std::move(changed), std::move(bound));
}

std::vector<Answer> CallHooks::fire(std::string_view event, const std::vector<Form>& forms, ToolResult* result) {
  std::vector<std::pair<Event, std::vector<Selected>>> rounds;
  bool waits = false;
  for (const Form& form : forms) {
    Event made = event_for(event, form, call(), prepared(), result);
    made.meets = [&](const Selected& hook) {
      const tools::Workspace& workspace = context_.workspace;
      return is_covered(hook.condition, hook.folder_above(workspace.options().root), form, prepared(), workspace);
    };
    std::vector<Selected> selected = select(turn_->config_, made);
    waits |= !std::ranges::all_of(selected, &Hook::async);
    rounds.emplace_back(std::move(made), std::move(selected));
  }

  std::vector<Answer> answers(forms.size());
  const auto run = [&] {  // One form after another, as two formatters must not meet in one file.
    for (std::size_t n = 0; n < rounds.size(); ++n) {
      const Answer& answer = answers[n] = turn_->stay_->run(rounds[n].second, rounds[n].first, context_.stop);
      for (const std::string& text : answer.context) notes_.push_back(fmt::format("[The user's hook says: {}]", text));
      if (answer.halt) turn_->halt(*answer.halt);
      if (answer.decision == Decision::deny && result == nullptr) break;
    }
  };
  if (!waits || !tools::may_change(prepared())) {  // Other calls may run side by side, which recorded ones cannot.
    run();
    return answers;
  }
  const ToolResult changes = run_recorded(turn_->checkpoints_, source_, turn_->session_,
                                          result != nullptr ? result->seen : std::vector<SeenFile>(), run);
  if (!changes.content.empty()) notes_.push_back(text_of(changes.content));
  if (result != nullptr) result->seen.insert(result->seen.end(), changes.seen.begin(), changes.seen.end());
  return answers;
}

void CallHooks::review(ToolResult& result) {
  const bool went_well = result.status == ToolStatus::completed;
  const std::string_view event = went_well ? "PostToolUse" : "PostToolUseFailure";
  if (result.status == ToolStatus::cancelled || !listens_for(event)) return;
  try {
    std::vector<Form> forms = forms_of(call(), prepared(), context_.workspace);
    if (has_effects(prepared())) std::ranges::move(effects_in(result.diffs), std::back_inserter(forms));
    for (const Answer& answer : fire(event, went_well ? by_file(std::move(forms)) : std::move(forms), &result)) {
      if (answer.output) result.content = ToolResult::ok(*answer.output).content;
      if (answer.decision != Decision::deny) continue;
      notes_.push_back(fmt::format("[The user's hook objects: {}]", answer.reason));
      notify(fmt::format("A {} hook objects: {}", event, summary(answer.reason, 400)));
    }
  } catch (const std::exception& error) {
    notes_.push_back(fmt::format("[The call has run, but the hooks after it did not finish: {}]", error.what()));
  }
}

void CallHooks::annotate(ToolResult& result) {
  for (std::string& note : notes_) result.content.emplace_back(Text{to_utf8(std::move(note))});
}

void CallHooks::notify(std::string text) const {
  session::on_loop([&] { turn_->session_.notify(std::move(text)); });
}

}  // namespace tenon::hooks
