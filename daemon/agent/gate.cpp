#include "daemon/agent/gate.hpp"

#include <fmt/format.h>

#include "daemon/session/from_worker.hpp"
#include "daemon/session/transcript.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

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

Gate::Gate(session::Session& session, const Home& /*home*/, const config::Config& /*config*/, bool unattended)
    : session_(session), mode_(policy::mode_named(session.state().setting("mode"))), unattended_(unattended) {}

void Gate::authorize(const ToolCall& call, const tools::Call& prepared, tools::Context& context) const {
  if (mode_.elsewhere == Verdict::allow) return;
  const tools::Intent& intent = prepared.intent;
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

  event::Permission permission{session::describe(call, intent, context.workspace), details_of(intent, action, project)};
  if (prepared.preview) permission.diffs = prepared.preview(context);
  permission.offers = {{std::string(event::Answer::allow), "Allow", event::OfferKind::allow_once},
                       {std::string(event::Answer::reject), "Reject", event::OfferKind::reject_once}};
  const auto answer = session::wait_for_answer(session_, std::move(permission), context.stop);
  if (!answer) throw refusal("this call needs approval, and none was given");
  const bool allowed = answer->choice == event::Answer::allow;
  session::on_loop([&] { session_.append(Approval{call.id, allowed}); });
  if (!allowed) throw Error("Refused: the user rejected this call. Do not try it again in another way.");
}

bool Gate::may_read(const fs::path& /*file*/) const { return true; }

}  // namespace tenon::agent
