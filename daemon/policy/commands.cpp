// The verdict on a shell command: each part is looked at, then the mode decides where the whole may run.
#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "daemon/policy/disk.hpp"
#include "daemon/policy/policy.hpp"
#include "daemon/policy/shell/destructive.hpp"
#include "daemon/policy/shell/suggestion.hpp"
#include "daemon/policy/shell/whereabouts.hpp"
#include "daemon/policy/words.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/exposure.hpp"

namespace tenon::policy {
namespace {

using enum Verdict;

bool is_stream(const fs::path& path) {
  return is_one_of(path.native(),
                   "/dev/null /dev/zero /dev/urandom /dev/stdin /dev/stdout /dev/stderr /dev/fd/1 /dev/fd/2");
}

// In the sandbox these are either the system's, and read-only, or its own scratch.
bool is_impersonal(const fs::path& path) {
  return any_word("/usr /etc /opt /proc /sys /tmp", [&](std::string_view folder) { return is_inside(path, folder); });
}

// A link itself, unless a slash follows it.
fs::path entry_at(const fs::path& path) {
  const bool is_named = path.has_filename() && !is_one_of(path.filename().native(), ". ..");
  return is_named ? disk::resolve(path.parent_path()) / path.filename() : disk::resolve(path);
}

// A rule that narrows also sees through a program's folder, and git's own options.
const Rule* narrowing_command(const Rules& rules, const Part& part) {
  if (part.words.empty() || rules.any(Subject::command) == nullptr) return nullptr;
  const auto with = [&](Words words) {
    return std::string(part.program()) + (words.empty() ? "" : " ") + joined(words);
  };
  for (const std::string& text :
       {with(part.arguments()), rule_text(part), joined(part.words),
        with(part.program() == "git" ? git_subcommand(part.arguments()) : part.arguments())}) {
    if (const Rule* rule = rules.matching(Subject::command, text)) return rule;
  }
  return nullptr;
}

// As `git $verb` might be `git push`.
const Rule* possibly_narrowing(const Rules& rules, const Part& part) {
  const Words words = part.arguments();
  const auto unknown = std::ranges::find_if(words, [](const Word& word) { return word.varies && !word.found; });
  if (unknown == words.end()) return nullptr;
  const std::string start =
      fmt::format("{} {}{}{}", part.program(), joined({words.begin(), unknown}), unknown == words.begin() ? "" : " ",
                  unknown->text.substr(0, unknown->text.find_first_of("$`.{")));
  return rules.find(Subject::command, [&](const Rule& rule) { return rule.pattern.starts_with(start); });
}

class Judge {
 public:
  Judge(const Policy& policy, const Action& action, const Policy::HasSandbox& has_sandbox)
      : policy_(policy),
        action_(action),
        has_sandbox_(has_sandbox),
        text_(trim(action.command.value_or(""))),
        script_(read_script(text_)),
        start_(action.paths.empty() ? policy.project() : disk::resolve(action.paths[0])),
        where_(start_, policy.places.home),
        whole_(policy.allow.find(Subject::command, [&](const Rule& rule) {
          // With its quotes, which say where one part ends.
          return rule.pattern.empty() ||
                 (!holds(rule.pattern, "*") && rule.text.substr(rule.text.find('(')) == '(' + text_ + ')');
        })) {}

  Ruling ruling() {
    look_at_whole();
    for (const Part& part : script_.parts) look_at(part);
    if (held_.verdict == refuse) return held_;
    return action_.types_into_confined ? for_input(*action_.types_into_confined) : for_command();
  }

 private:
  void look_at_whole() {
    if (script_.fork_bomb) held_.add({refuse, Cause::guard, "it is a fork bomb"});
    for (const auto& [rules, verdict] : {std::pair(&policy_.deny, refuse), std::pair(&policy_.ask, ask)}) {
      const Rule* rule = rules->find(Subject::command, [&](const Rule& each) {
        return (each.pattern.empty() || holds_any(each.pattern, "|&;<>")) && matches(each, text_);
      });
      if (rule != nullptr) held_.add(by_rule(verdict, *rule));
    }
    elsewhere(policy_.judge_file(Access::list, start_, start_), start_, true);
  }

  void look_at(const Part& part) {
    const Effects effects = effects_of(part);
    const std::string harm =
        destruction_by(part, effects, policy_.places.home, [&](const Word& word) { return targets(word); });
    if (!harm.empty()) held_.add({refuse, Cause::guard, to_utf8("it would " + harm)});
    if (const Rule* rule = narrowing_command(policy_.deny, part)) held_.add(by_rule(refuse, *rule));
    if (const Rule* rule = narrowing_command(policy_.ask, part)) held_.add(by_rule(ask, *rule));
    if (const Rule* rule = possibly_narrowing(policy_.deny, part)) {
      held_.add({ask, Cause::rule, fmt::format("tenon cannot tell whether the deny rule {} applies", rule->text)});
    }

    const bool ruled = weigh(part, effects);
    if (!part.wraps && (policy_.mode != ModeId::bypass || narrows_paths())) {
      const bool bounded = effects.read_only && !ruled;  // A rule for a command lets it go to other folders.
      for (const Word& word : effects.listed) look_at(word, Access::list, bounded, effects.follows_links);
      for (const Word& word : effects.read) look_at(word, Access::read, bounded, effects.follows_links);
      for (const Word& word : effects.written) look_at(word, Access::edit, false, effects.follows_links);
      for (const Word& word : effects.committed) look_in_history(word.text);
      if (effects.sweeps) look_at_sweep(effects);
      if (is_one_of(part.program(), "rm mv"))
        look_below(part.program() == "rm"
                       ? Words(effects.written)
                       : part.arguments().first(std::max<std::size_t>(part.arguments().size(), 1) - 1));
    }
    for (const Redirect& redirect : part.redirects) look_at(redirect);
    if (!where_.follow(part)) unbounded_ = true;
  }

  // Whether an allow rule covers it.
  bool weigh(const Part& part, const Effects& effects) {
    if (part.depth <= covered_below_) covered_below_ = std::numeric_limits<int>::max();
    const std::string text = rule_text(part);
    const bool plain = std::ranges::all_of(part.assignments, [&](const std::string& assignment) {
      return is_harmless_assignment(assignment, !part.words.empty());
    });
    const bool elevates = changes_user(part);
    const Rule* rule = policy_.allow.find(Subject::command, [&](const Rule& each) {
      return !text.empty() && matches(each, text) && (!elevates || each.pattern.starts_with(part.program()));
    });
    const bool covered = part.depth > covered_below_ || rule != nullptr || (whole_ != nullptr && !elevates);
    if (rule != nullptr && (elevates || !holds(rule->pattern, "*")))
      covered_below_ = std::min(covered_below_, part.depth);
    if (rule != nullptr) allowed_by_ = rule;
    if (elevates && !covered && policy_.mode != ModeId::bypass) {
      held_.add({ask,
                 Cause::guard,
                 fmt::format("{} runs a command as another user", part.program()),
                 {},
                 {suggested_rule(part)}});
      covered_below_ = std::min(covered_below_, part.depth);
    }
    if (plain && (part.words.empty() || part.wraps)) return covered;

    const bool read_only = plain && effects.read_only;
    read_only_ &= read_only;
    changes_by_rule_ |= covered && !read_only;
    if (covered) return true;
    unbounded_ |= effects.unbounded;
    if (read_only && effects.harmless) return false;
    harmless_ = false;
    const bool rides_along = read_only && !effects.sweeps && std::ranges::none_of(part.words, &Word::varies);
    (rides_along ? riders_ : unruled_).push_back(suggested_rule(part));
    if (!read_only && culprit_.empty())
      culprit_ = summary(part.words.empty() ? "setting " + text : std::string(part.program()), 40);
    return false;
  }

  void look_at(const Word& word, Access access, bool bounded, bool follows_links) {
    if (word.varies || word.text.empty()) return;
    const auto files = where_.files(word);
    if (!files) {
      unbounded_ = true;
      if (access == Access::read) look_at_sweep({.unbounded = true});
      return;
    }
    for (const fs::path& path : *files) {
      if (is_stream(path) || (access != Access::edit && !disk::exists(path))) continue;
      const fs::path real = follows_links ? disk::resolve(path) : entry_at(path);
      Ruling ruling = policy_.judge_file(access, path.lexically_normal(), real);
      if (ruling.cause != Cause::mode) elsewhere(std::move(ruling), real, bounded);
    }
  }

  void look_in_history(const std::string& name) {
    for (const fs::path& folder : where_.folders()) {
      const fs::path top = name.starts_with("./") || name.starts_with("../") ? "" : tools::work_tree_of(folder);
      const fs::path path = ((top.empty() ? folder : top) / name).lexically_normal();
      Ruling ruling = policy_.judge_file(Access::read, path, path);
      if (ruling.verdict != allow && ruling.cause != Cause::elsewhere) held_.add(std::move(ruling));
    }
  }

  // To remove or move a folder is to edit all that is in it.
  void look_below(Words folders) {
    for (const Word& word : folders) {
      if (word.varies || word.text.empty() || policy_.deny.any(Subject::edit) == nullptr) continue;
      for (const fs::path& path : where_.files(word).value_or(std::vector<fs::path>())) {
        const fs::path folder = entry_at(path);
        const Rule* rule = policy_.deny.find(Subject::edit, [&](const Rules::Placed& each) {
          return std::ranges::any_of(each.globs, [&](const PathGlob& glob) {
            if (glob.rest.empty()) return is_inside(glob.start, folder) && disk::exists(glob.start);
            return glob.may_cover_below(folder) &&
                   disk::any_below(folder, [&](const fs::path& file) { return glob.covers(file); });
          });
        });
        if (rule != nullptr) held_.add(by_rule(refuse, *rule));
      }
    }
  }

  // A redirect is the shell's own read or edit, which no rule for a command covers.
  void look_at(const Redirect& redirect) {
    const auto files = where_.files(redirect.file);
    if (redirect.file.varies || !files) {
      if (redirect.file.text.starts_with("<(")) return;
      read_only_ &= !redirect.writes;
      unknown_file_ = true;
      if (!redirect.writes) look_at_sweep({.unbounded = true});
      return;
    }
    for (const fs::path& path : *files) {
      if (is_stream(path)) continue;
      read_only_ &= !redirect.writes;
      const fs::path real = disk::resolve(path);
      if (redirect.writes && culprit_.empty()) culprit_ = "writing " + policy_.display(real);
      elsewhere(policy_.judge_file(redirect.writes ? Access::edit : Access::read, path.lexically_normal(), real), real,
                true);
    }
  }

  void elsewhere(Ruling ruling, const fs::path& path, bool bounded) {
    if (ruling.verdict == allow) {
      needs_outside_ |= ruling.cause == Cause::rule && !policy_.in_folders(path);
    } else if (ruling.cause != Cause::elsewhere) {
      held_.add(std::move(ruling));
    } else if (bounded) {
      (is_impersonal(path) && !is_inside(path, policy_.places.home) ? held_unconfined_ : held_).add(std::move(ruling));
    }
  }

  void look_at_sweep(const Effects& effects) {
    std::vector<fs::path> folders;
    bool names_files = false;
    for (const Word& word : effects.read) {
      if (word.varies) folders.emplace_back("/");
      for (const fs::path& path : where_.files(word).value_or(std::vector<fs::path>())) {
        names_files |= disk::exists(path);
        if (disk::is_folder(path)) folders.push_back(disk::resolve(path));
      }
    }
    if (!names_files) folders.insert(folders.end(), where_.folders().begin(), where_.folders().end());
    if (effects.unbounded) folders.emplace_back("/");
    sweeps_ |= !folders.empty();
    const Rule* rule = policy_.deny.find(Subject::read, [&](const Rules::Placed& each) {
      return std::ranges::any_of(each.globs, [&](const PathGlob& glob) {
        return std::ranges::any_of(folders, [&](const fs::path& folder) { return glob.may_cover_below(folder); });
      });
    });
    if (rule != nullptr) exposed_ = rule;
  }

  std::vector<fs::path> targets(const Word& word) const {
    std::vector<fs::path> paths = where_.paths(word);
    std::ranges::transform(paths, paths.begin(), entry_at);
    return paths;
  }

  bool narrows_paths() const {
    return std::ranges::any_of(std::array{Subject::read, Subject::edit}, [&](Subject subject) {
      return policy_.deny.any(subject) != nullptr || policy_.ask.any(subject) != nullptr;
    });
  }

  bool can_confine() const { return !action_.leaves_sandbox && has_sandbox_(); }
  static Ruling confined(Confine confine, std::string why) { return {allow, Cause::mode, std::move(why), confine}; }

  Ruling for_input(bool is_confined) const {
    if (policy_.mode == ModeId::plan) return {refuse, Cause::mode, "the mode \"plan\" allows no typing into a command"};
    if (held_.verdict == ask && held_.cause >= Cause::rule) return {ask, held_.cause, held_.why};
    const bool allows_all = whole_ != nullptr && whole_->pattern.empty();
    if (allows_all || policy_.mode == ModeId::bypass || (policy_.mode == ModeId::automatic && is_confined)) return {};
    return {ask, Cause::mode, "it types into a running command"};
  }

  Ruling for_command() {
    const bool understood = !script_.opaque && !script_.unusual;
    read_only_ &= understood;
    if (policy_.mode == ModeId::plan && !read_only_) {
      return {refuse, Cause::mode, "the mode \"plan\" runs only commands that are known to change nothing"};
    }
    if (script_.opaque &&
        (policy_.deny.any(Subject::command) != nullptr || (whole_ == nullptr && policy_.mode != ModeId::bypass))) {
      held_.add({ask, Cause::guard, "tenon cannot tell all that it would run"});
    }
    const bool is_ruled =
        whole_ != nullptr || (understood && !unknown_file_ && unruled_.empty() && allowed_by_ != nullptr &&
                              (riders_.empty() || changes_by_rule_) && (read_only_ || !sweeps_));
    Ruling ruling = place(is_ruled);
    if (ruling.confine == Confine::none || policy_.mode != ModeId::automatic) ruling.add(held_unconfined_);
    ruling.add(held_);
    if (exposed_ != nullptr && (ruling.verdict != allow || ruling.confine == Confine::none)) {
      return {
          refuse, Cause::rule,
          fmt::format("outside the sandbox it could show files that the deny rule {} covers. Name the files, or use "
                      "the grep tool",
                      exposed_->text)};
    }
    return ruling;
  }

  // Where it may run unasked, if no file or rule holds it back.
  Ruling place(bool is_ruled) const {
    const auto read_only_box = [] { return confined(Confine::read_only, "it only reads"); };
    if (policy_.mode == ModeId::bypass)
      return exposed_ != nullptr && read_only_ && can_confine() ? read_only_box() : Ruling{};
    if (is_ruled && held_unconfined_.verdict == allow) {
      if (read_only_ && sweeps_ && (exposed_ != nullptr || !needs_outside_) && can_confine()) return read_only_box();
      return by_rule(allow, whole_ != nullptr ? *whole_ : *allowed_by_);
    }
    const bool only_reads = read_only_ && !unbounded_ && !unknown_file_;
    const bool is_harmless = only_reads && harmless_ && !action_.leaves_sandbox;
    if (only_reads && !(needs_outside_ && is_harmless) && can_confine()) return read_only_box();
    if (policy_.mode == ModeId::automatic && can_confine())
      return confined(Confine::writable, "the mode \"auto\" allows that");
    if (is_harmless || is_ruled) return {allow, Cause::mode, "it only reads"};

    Ruling ruling{ask, Cause::mode, "it may change something"};
    if (!culprit_.empty()) ruling.why = culprit_ + " may change something";
    if (sweeps_ && unruled_.empty()) ruling.why = "outside the sandbox its search could show secret files";
    if (script_.unusual) ruling.why = "it has syntax that no rule covers";
    if (read_only_) ruling.why = "tenon cannot tell which files it would read";
    if (only_reads || policy_.mode == ModeId::automatic)
      ruling.why = "there is no sandbox to run it in (see tenon doctor)";
    if (action_.leaves_sandbox) ruling.why = "it would run outside the sandbox";
    ruling.add({ask, Cause::mode, "", {}, unruled_});
    if (read_only_ || unruled_.empty()) ruling.add({ask, Cause::mode, "", {}, riders_});
    if (ruling.wanted.empty() && !script_.parts.empty() && !script_.parts[0].has_input)
      ruling.add({ask, Cause::mode, "", {}, {suggested_rule(script_.parts[0])}});
    return ruling;
  }

  const Policy& policy_;
  const Action& action_;
  const Policy::HasSandbox& has_sandbox_;
  std::string text_;
  Script script_;
  fs::path start_;
  Whereabouts where_;
  const Rule* whole_;  // It allows every command, or exactly this one.

  Ruling held_;                    // By a rule, a file or a guard, wherever it runs.
  Ruling held_unconfined_;         // By files that the mode "auto" leaves to the sandbox.
  const Rule* exposed_ = nullptr;  // It denies files that a sweep could show.
  bool read_only_ = true;
  bool sweeps_ = false;
  bool unbounded_ = false;
  bool unknown_file_ = false;   // A redirect varies.
  bool needs_outside_ = false;  // A rule lets it read elsewhere, which the sandbox may not show.

  const Rule* allowed_by_ = nullptr;
  bool changes_by_rule_ = false;
  int covered_below_ = std::numeric_limits<int>::max();  // The depth of a wrapper whose rule covers what it runs.

  // Of the parts that no rule covers.
  bool harmless_ = true;
  std::vector<std::string> riders_;  // Rules for those that only read named files, and so may go with an allowed one.
  std::vector<std::string> unruled_;
  std::string culprit_;
};

}  // namespace

Ruling judge_command(const Policy& policy, const Action& action, const Policy::HasSandbox& has_sandbox) {
  return Judge(policy, action, has_sandbox).ruling();
}

}  // namespace tenon::policy
