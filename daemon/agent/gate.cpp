#include "daemon/agent/gate.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/transcript.hpp"
#include "daemon/team/worktree.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/confinement.hpp"
#include "tools/shell/runner.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::agent {
namespace {

using policy::Cause;
using policy::Verdict;

constexpr std::string_view for_session = "session";
constexpr std::string_view for_good = "always";

policy::Action action_of(const tools::Call& prepared, tools::Context& context) {
  const tools::Intent& intent = prepared.intent;
  policy::Action action{intent.kind,   std::string(prepared.tool), {}, intent.command,
                        intent.domain, intent.leaves_sandbox};
  for (const std::string& path : intent.paths) action.paths.push_back(context.workspace.absolute(path));
  if (const auto& id = intent.job) {
    action.types_into_confined = std::ranges::any_of(
        context.runner.jobs(), [&](const tools::Job& job) { return job.id == *id && job.confined; });
  }
  return action;
}

std::string details_of(const policy::Policy& policy, const policy::Action& action, const policy::Ruling& ruling,
                       const tools::Workspace& workspace) {
  std::vector<std::string> lines;
  if (action.command) lines.push_back(*action.command);
  bool says_why = ruling.cause == Cause::mode && (!action.command || ruling.why.ends_with("may change something"));
  for (const fs::path& path : action.paths) {
    const fs::path real = workspace.resolve(path.native());
    if (!policy.in_folders(real)) {
      lines.push_back("Outside the project: " + real.native());
      says_why |= ruling.cause == Cause::elsewhere;
    } else if (action.command && real != policy.project()) {
      lines.push_back("In the folder: " + real.native());
    } else if (!action.command && real != path.lexically_normal()) {
      lines.push_back("It leads to: " + real.native());
    }
  }
  if (!says_why) lines.push_back(fmt::format("Asked because {}.", ruling.why));
  return to_utf8(fmt::to_string(fmt::join(lines, "\n")));
}

std::vector<event::Offer> offers_with(const std::vector<std::string>& rules) {
  std::vector<event::Offer> offers{{std::string(event::Answer::allow), "Allow once", event::OfferKind::allow_once}};
  if (!rules.empty()) {
    const std::string shown = fmt::to_string(fmt::join(rules, ", "));
    offers.push_back(
        {std::string(for_session), fmt::format("Allow {} in this session", shown), event::OfferKind::allow_always});
    offers.push_back(
        {std::string(for_good), fmt::format("Always allow {} in this project", shown), event::OfferKind::allow_always});
  }
  offers.push_back({std::string(event::Answer::reject), "Reject", event::OfferKind::reject_once});
  return offers;
}

}  // namespace

class Gate::Keeper {
 public:
  Keeper(session::Session& session, const Home& home, const config::Config& config, bool unattended)
      : session_(session),
        home_(home),
        config_(&config),
        unattended_(unattended),
        project_(session.cwd()),
        settings_(session::rights_of(session)),
        origin_(session.origin) {}

  void authorize(const ToolCall& call, const tools::Call& prepared, tools::Context& context, const Advice& advice) {
    const policy::Action action = action_of(prepared, context);
    named_ = action.paths;
    const auto has_sandbox = sandbox_test(context);
    const Judgement ruling = judge(action, context, advice);
    if (ruling.confine != policy::Confine::none) context.confinement = confinement(ruling.confine, context.workspace);
    if (ruling.verdict == Verdict::allow) return ruling.by_hooks ? approve(action, context) : void();

    const auto refusal = [&](std::string_view why) {
      const std::string flags = ruling.by_hooks ? "" : flags_allowing(*policy_, action, ruling, has_sandbox);
      if (!flags.empty()) return Error(fmt::format("Refused: {}. The user can allow it with {}.", why, flags));
      return Error(fmt::format("Refused: {}. {}", why,
                               ruling.cause == Cause::guard && ruling.verdict == Verdict::refuse
                                   ? "No mode allows that."
                               : ruling.by_hooks && advice.asks
                                   ? "Do not try it in another way. /hooks shows the user the hooks."
                                   : "Do not try it in another way. `tenon permissions` shows the user the rules."));
    };
    if (ruling.verdict == Verdict::refuse) throw refusal(ruling.why);
    if (unattended_) throw refusal(ruling.why + ", and nobody is there to approve it");

    const std::vector<std::string> rules = rules_allowing(*policy_, action, ruling, has_sandbox);
    event::Permission permission{session::describe(call, prepared.intent, context.workspace),
                                 details_of(*policy_, action, ruling, context.workspace),
                                 {},
                                 offers_with(rules)};
    if (tools::is_foreign(prepared.tool))  // Its title may not show all of them.
      permission.details.insert(0, config::pretty(parse_json(call.arguments)) + '\n');
    if (prepared.preview) permission.diffs = prepared.preview(context);
    const auto answer = session::wait_for_answer(session_, std::move(permission), context.stop);
    if (!answer) throw refusal(ruling.why + ", and no approval was given");
    take(*answer, call, rules);
    approve(action, context);
  }

  bool would_ask(const tools::Call& prepared, tools::Context& context, const Advice& advice) {
    return judge(action_of(prepared, context), context, advice).verdict == Verdict::ask;
  }

  std::shared_ptr<const policy::Policy> lasting_policy() {
    load();
    return policy_;
  }

  bool may_read(const fs::path& file) {
    load();
    if (!policy_->doubt.empty() && !is_approved_) return false;
    const policy::Ruling ruling = policy_->judge_file(policy::Access::read, file, file);
    if (ruling.verdict != Verdict::ask) return ruling.verdict == Verdict::allow;
    // To approve a folder is not to approve the secrets in it.
    return std::ranges::any_of(approved_, [&](const fs::path& path) {
      return is_inside(file, path) && policy_->judge_file(policy::Access::read, path, path).cause == ruling.cause;
    });
  }

  std::string reading_rules() {
    load();
    return fmt::format("{}\n{}\n{}", path_rules(), policy_->doubt, approved_.empty() ? "" : approved_[0].native());
  }

  // Whoever allows the call allows only what its folder is held back for: no rule, secret or guard below it.
  bool may_change(const fs::path& file) {
    load();
    const policy::Ruling ruling = policy_->judge_file(policy::Access::edit, file, file);
    if (ruling.verdict != Verdict::ask) return ruling.verdict == Verdict::allow;
    return std::ranges::any_of(named_, [&](const fs::path& path) {
      const fs::path real = fs::weakly_canonical(path);
      const policy::Ruling above = policy_->judge_file(policy::Access::edit, real, real);
      return is_inside(file, real) && above.verdict == Verdict::ask && above.cause == ruling.cause;
    });
  }

  std::shared_ptr<const tools::Confinement> sandbox(tools::Context& context) {
    load();
    // What commands write in a container must not run freely on this machine, whatever the mode.
    const bool is_wanted =
        config_->uses_container() || (policy_->mode != policy::ModeId::bypass && config_->uses_sandbox());
    if (!is_wanted || !tools::why_no_sandbox(context.runner).empty()) return nullptr;
    return confinement(policy::Confine::writable, context.workspace);
  }

 private:
  struct Judgement : policy::Ruling {
    bool by_hooks = false;  // Policy alone would have ruled otherwise.
  };

  Judgement judge(const policy::Action& action, tools::Context& context, const Advice& advice) {
    load();
    Judgement ruling{policy_->judge(action, sandbox_test(context))};
    const bool never_asks = policy_->mode == policy::ModeId::dont_ask;
    const Verdict asking = never_asks ? Verdict::refuse : Verdict::ask;
    if (advice.allows && ruling.verdict == asking && ruling.cause <= Cause::elsewhere) ruling = {{}, true};
    if (advice.is_covered && ruling.cause != Cause::rule) ruling = {};

    const auto hold_back = [&](policy::Ruling stricter) {
      if (std::pair(stricter.verdict, stricter.cause) <= std::pair(ruling.verdict, ruling.cause)) return;
      stricter.confine = ruling.confine;  // A yes does not take it out of the sandbox.
      stricter.wanted.clear();
      ruling = {std::move(stricter), true};
    };
    if (advice.asks) hold_back({asking, Cause::rule, fmt::format("a hook wants approval ({})", *advice.asks)});
    if (advice.original != nullptr) {
      policy::Ruling before = policy_->judge(action_of(*advice.original, context), sandbox_test(context));
      if (before.verdict != Verdict::allow && (before.cause == Cause::rule || before.cause == Cause::guard))
        hold_back(std::move(before));
    }
    return ruling;
  }

  policy::Policy::HasSandbox sandbox_test(tools::Context& context) const {
    return [this, &context] { return config_->uses_sandbox() && tools::why_no_sandbox(context.runner).empty(); };
  }

  void approve(const policy::Action& action, const tools::Context& context) {
    is_approved_ = true;
    for (const fs::path& path : action.paths) approved_.push_back(context.workspace.resolve(path.native()));
  }

  // A rule holds from the next call on. While a file of settings is broken, no call runs.
  void load() {
    const std::scoped_lock lock(mutex_);
    if (policy_) return;
    const Environment& environment = origin_ ? origin_->environment : no_variables_;
    if (!config_->sources || !config::are_current(*config_->sources, environment) ||
        (!settings_.profile.empty() && config_->profile != settings_.profile)) {
      config_ = &reloaded_.emplace(config::load(home_, project_, settings_.profile, environment));
    }
    policy_ =
        std::make_shared<const policy::Policy>(policy::make_policy(*config_, settings_, home_, project_, environment));
  }

  std::string path_rules() const {
    std::string text = policy_->mode == policy::ModeId::bypass ? "bypass" : "";
    for (const policy::Rules* rules : {&policy_->allow, &policy_->ask, &policy_->deny}) {
      text += '\n';
      for (const auto& rule : rules->all()) text += rule.globs.empty() ? "" : rule.text;
    }
    return text;
  }

  std::shared_ptr<const tools::Confinement> confinement(policy::Confine confine,
                                                        const tools::Workspace& workspace) const {
    tools::Confinement made{policy_->places.folders, confine == policy::Confine::read_only};
    made.hides = [policy = policy_](const fs::path& file) { return policy->hides(file); };
    made.protects = [policy = policy_](const fs::path& file) { return policy->protects(file); };
    made.rules = path_rules();
    for (const fs::path& script : policy_->places.scripts) made.rules += '\n' + script.native();
    made.hidden = policy_->hidden_elsewhere();
    for (const fs::path& file : team::Worktree::withheld_from(home_, project_)) made.hidden.push_back(file);
    config_->sandbox.value_or(config::Sandbox{}).add_to(made, workspace);
    return std::make_shared<const tools::Confinement>(std::move(made));
  }

  void take(const event::Answer& answer, const ToolCall& call, const std::vector<std::string>& rules) {
    const bool keeps = !rules.empty() && (answer.choice == for_session || answer.choice == for_good);
    const bool allowed = keeps || answer.choice == event::Answer::allow;
    const std::string_view words = trim(answer.text);
    std::string failure;
    try {
      if (keeps && answer.choice == for_good) config::save_project_rules(home_, project_, "allow", rules);
    } catch (const Error& error) {
      failure = error.what();
    }
    session::on_loop([&] {
      session_.append(Approval{call.id, allowed});
      if (!failure.empty())
        session_.notify("The rule holds in this session only, as it could not be saved: " + failure);
      if (keeps && (answer.choice == for_session || !failure.empty())) {
        session::Session& root = session::root_of(session_);
        root.append(Setting{"granted", fmt::format("{}{}\n", root.state().setting("granted"), fmt::join(rules, "\n"))});
      }
      if (allowed && !words.empty())
        session_.inform({"approval", fmt::format("The user allowed that call, and said: {}", words)});
    });
    if (allowed) return;
    throw Error(words.empty() ? "Refused: the user rejected this call. Do not try it again in another way."
                              : fmt::format("Refused: the user rejected this call, and said: {}", words));
  }

  session::Session& session_;
  const Home& home_;
  const config::Config* config_;
  bool unattended_;
  fs::path project_;
  policy::SessionSettings settings_;
  std::shared_ptr<const session::Origin> origin_;
  const Environment no_variables_;

  std::mutex mutex_;
  std::optional<config::Config> reloaded_;
  std::shared_ptr<const policy::Policy> policy_;
  bool is_approved_ = false;
  std::vector<fs::path> named_, approved_;
};

Gate::Gate(session::Session& session, const Home& home, const config::Config& config, bool unattended)
    : keeper_(std::make_shared<Keeper>(session, home, config, unattended)) {}

void Gate::authorize(const ToolCall& call, const tools::Call& prepared, tools::Context& context,
                     const Advice& advice) const {
  keeper_->authorize(call, prepared, context, advice);
}

bool Gate::would_ask(const tools::Call& prepared, tools::Context& context, const Advice& advice) const {
  return keeper_->would_ask(prepared, context, advice);
}

std::shared_ptr<const tools::Confinement> Gate::sandbox(tools::Context& context) const {
  return keeper_->sandbox(context);
}

std::shared_ptr<const policy::Policy> Gate::lasting_policy() const { return keeper_->lasting_policy(); }

bool Gate::may_read(const fs::path& file) const { return keeper_->may_read(file); }

std::string Gate::reading_rules() const { return keeper_->reading_rules(); }

bool Gate::may_change(const fs::path& file) const { return keeper_->may_change(file); }

}  // namespace tenon::agent
