#include "daemon/agent/call_host.hpp"

#include <future>

#include <fmt/format.h>

#include "daemon/session/transcript.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

using policy::Verdict;

std::string details_of(const tools::Intent& intent, const policy::Action& action, const fs::path& project) {
  std::string details = intent.command.value_or("");
  for (const fs::path& path : action.paths) {
    if (!policy::is_inside(path, project)) {
      details += fmt::format("{}Outside the project: {}", details.empty() ? "" : "\n", path.native());
    } else if (intent.command && path != project) {
      details += fmt::format("\nIn the folder: {}", path.native());
    }
  }
  return to_utf8(std::move(details));
}

}  // namespace

CallHost::CallHost(session::Session& session, const ToolCall& call, const tools::Call& prepared, bool unattended)
    : session_(session),
      call_(call),
      prepared_(prepared),
      mode_(policy::mode_named(session.state().setting("mode"))),
      unattended_(unattended),
      stop_(session.prompts.stop_token()) {}

ToolResult CallHost::execute(std::size_t output_limit) {
  tools::Context context{session_.workspace, session_.runner, *this, stop_, output_limit};
  ToolResult result;
  try {
    const ToolKind kind = prepared_.intent.kind;
    if (kind == ToolKind::edit || kind == ToolKind::execute) session::refuse_placeholder(call_);
    authorize(context);
    if (stop_.stop_requested()) throw Cancelled();
    if (kind != ToolKind::read) {  // A read is over before anyone could see it start.
      net::post([&session = session_, id = call_.id] { session.audience.tell(event::CallStarted{id}); });
    }
    result = prepared_.run(context);
  } catch (const Cancelled&) {
    result = ToolResult::interrupted("Never started: the user interrupted the turn.");
  } catch (const std::exception& error) {
    result = ToolResult::failure(error.what());
  }
  result.call = call_.id;
  return result;
}

void CallHost::authorize(tools::Context& context) {
  if (mode_.elsewhere == Verdict::allow) return;
  const tools::Intent& intent = prepared_.intent;
  const fs::path& project = context.workspace.options().root;
  policy::Action action{intent.kind};
  for (const std::string& path : intent.paths) action.paths.push_back(context.workspace.resolve(path));

  const Verdict verdict = policy::judge(mode_, action, project);
  if (verdict == Verdict::allow) return;
  const auto refusal = [&](std::string_view why) {
    return Error(fmt::format("Refused: {}. The user can allow it with --mode {}.", why,
                             policy::mode_allowing(action, project).name));
  };
  if (verdict == Verdict::refuse) throw refusal(fmt::format("the mode \"{}\" does not allow this call", mode_.name));
  if (unattended_) throw refusal("this call needs approval, and nobody is there to give it");

  event::Permission permission{session::describe(call_, intent, context.workspace),
                               details_of(intent, action, project)};
  if (prepared_.preview) permission.diffs = prepared_.preview(context);
  const std::optional<std::string> answer = wait_for_answer(std::move(permission));
  if (!answer) throw refusal("this call needs approval, and none was given");
  log_approval(*answer == event::Permission::allow);
  if (*answer != event::Permission::allow) {
    throw Error("Refused: the user rejected this call. Do not try it again in another way.");
  }
}

void CallHost::show_output(std::string text) {
  net::post([&session = session_, id = call_.id, text = std::move(text)] { session.show_output(id, text); });
}

std::optional<std::string> CallHost::ask(const std::string& question, const std::vector<std::string>& choices) {
  if (unattended_) return std::nullopt;
  std::string answer(trim(wait_for_answer(event::Inquiry{call_.id, question, choices}).value_or("")));
  if (answer.empty()) return std::nullopt;
  for (std::size_t n = 0; n < choices.size(); ++n) {
    if (answer == std::to_string(n + 1) && std::ranges::count(choices, answer) == 0) return choices[n];
  }
  return answer;
}

std::optional<std::string> CallHost::wait_for_answer(event::Question question) {
  const auto promise = std::make_shared<std::promise<std::optional<std::string>>>();
  auto future = promise->get_future();
  net::post([this, promise, question = std::move(question)]() mutable {
    if (stop_.stop_requested()) return promise->set_value(std::nullopt);
    session_.ask(std::move(question), [promise](auto answer) { promise->set_value(std::move(answer)); });
  });
  std::optional<std::string> answer = future.get();
  if (stop_.stop_requested()) throw Cancelled();
  return answer;
}

void CallHost::log_approval(bool allowed) {
  const auto work = std::make_shared<std::packaged_task<void()>>([&] { session_.append(Approval{call_.id, allowed}); });
  auto done = work->get_future();
  net::post([work] { (*work)(); });
  done.get();
}

}  // namespace tenon::agent
