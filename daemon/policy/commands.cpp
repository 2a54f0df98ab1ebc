// The verdict on a shell command: from what its parts would do, the mode decides where the whole may run.
#include <fmt/format.h>

#include "daemon/policy/findings.hpp"
#include "daemon/policy/shell/suggestion.hpp"

namespace tenon::policy {
namespace {

using enum Verdict;

class Judge {
 public:
  Judge(const Policy& policy, const Action& action, const Policy::HasSandbox& has_sandbox)
      : policy_(policy), action_(action), has_sandbox_(has_sandbox), found_(examine_command(policy, action)) {}

  Ruling ruling() {
    if (found_.held.verdict == refuse) return found_.held;
    return action_.types_into_confined ? for_input(*action_.types_into_confined) : for_command();
  }

 private:
  bool can_confine() const { return !action_.leaves_sandbox && has_sandbox_(); }

  static Ruling confined(Confine confine, std::string why) { return {allow, Cause::mode, std::move(why), confine}; }

  Ruling for_input(bool is_confined) const {
    if (policy_.mode == ModeId::plan) return {refuse, Cause::mode, "the mode \"plan\" allows no typing into a command"};
    if (found_.held.verdict == ask && found_.held.cause >= Cause::rule)
      return {ask, found_.held.cause, found_.held.why};
    const bool allows_all = found_.whole != nullptr && found_.whole->pattern.empty();
    if (allows_all || policy_.mode == ModeId::bypass || (policy_.mode == ModeId::automatic && is_confined)) return {};
    return {ask, Cause::mode, "it types into a running command"};
  }

  Ruling for_command() {
    const bool understood = !found_.script.opaque && !found_.script.unusual;
    found_.read_only &= understood;
    if (policy_.mode == ModeId::plan && !found_.read_only) {
      return {refuse, Cause::mode, "the mode \"plan\" runs only commands that are known to change nothing"};
    }
    if (found_.script.opaque && (policy_.deny.any(Subject::command) != nullptr ||
                                 (found_.whole == nullptr && policy_.mode != ModeId::bypass))) {
      found_.held.add({ask, Cause::guard, "tenon cannot tell all that it would run"});
    }
    const bool is_ruled =
        found_.whole != nullptr ||
        (understood && !found_.unknown_file && found_.unruled.empty() && found_.allowed_by != nullptr &&
         (found_.riders.empty() || found_.changes_by_rule) && (found_.read_only || !found_.sweeps));
    Ruling ruling = place(is_ruled);
    if (ruling.confine == Confine::none || policy_.mode != ModeId::automatic) ruling.add(found_.held_unconfined);
    ruling.add(found_.held);
    if (found_.exposed != nullptr && (ruling.verdict != allow || ruling.confine == Confine::none)) {
      return {
          refuse, Cause::rule,
          fmt::format("outside the sandbox it could show files that the deny rule {} covers. Name the files, or use "
                      "the grep tool",
                      found_.exposed->text)};
    }
    return ruling;
  }

  // Where it may run unasked, if no file or rule holds it back.
  Ruling place(bool is_ruled) const {
    const auto read_only_box = [] { return confined(Confine::read_only, "it only reads"); };
    if (policy_.mode == ModeId::bypass)
      return found_.exposed != nullptr && found_.read_only && can_confine() ? read_only_box() : Ruling{};
    if (is_ruled && found_.held_unconfined.verdict == allow) {
      if (found_.read_only && found_.sweeps && (found_.exposed != nullptr || !found_.needs_outside) && can_confine())
        return read_only_box();
      return by_rule(allow, found_.whole != nullptr ? *found_.whole : *found_.allowed_by);
    }
    const bool only_reads = found_.read_only && !found_.unbounded && !found_.unknown_file;
    const bool is_harmless = only_reads && found_.harmless && !action_.leaves_sandbox;
    if (only_reads && !(found_.needs_outside && is_harmless) && can_confine()) return read_only_box();
    if (policy_.mode == ModeId::automatic && can_confine())
      return confined(Confine::writable, "the mode \"auto\" allows that");
    if (is_harmless || is_ruled) return {allow, Cause::mode, "it only reads"};

    Ruling ruling{ask, Cause::mode, "it may change something"};
    if (!found_.culprit.empty()) ruling.why = found_.culprit + " may change something";
    if (found_.sweeps && found_.unruled.empty()) ruling.why = "outside the sandbox its search could show secret files";
    if (found_.script.unusual) ruling.why = "it has syntax that no rule covers";
    if (found_.read_only) ruling.why = "tenon cannot tell which files it would read";
    if (only_reads || policy_.mode == ModeId::automatic)
      ruling.why = "there is no sandbox to run it in (see tenon doctor)";
    if (action_.leaves_sandbox) ruling.why = "it would run outside the sandbox";
    ruling.add({ask, Cause::mode, "", {}, found_.unruled});
    if (found_.read_only || found_.unruled.empty()) ruling.add({ask, Cause::mode, "", {}, found_.riders});
    if (ruling.wanted.empty() && !found_.script.parts.empty() && !found_.script.parts[0].has_input)
      ruling.add({ask, Cause::mode, "", {}, {suggested_rule(found_.script.parts[0])}});
    return ruling;
  }

  const Policy& policy_;
  const Action& action_;
  const Policy::HasSandbox& has_sandbox_;
  Findings found_;
};

}  // namespace

Ruling judge_command(const Policy& policy, const Action& action, const Policy::HasSandbox& has_sandbox) {
  return Judge(policy, action, has_sandbox).ruling();
}

}  // namespace tenon::policy
