#include "daemon/policy/findings.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include <fmt/format.h>

#include "daemon/policy/disk.hpp"
#include "daemon/policy/shell/destructive.hpp"
#include "daemon/policy/shell/suggestion.hpp"
#include "daemon/policy/shell/whereabouts.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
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

class Examiner {
 public:
  Examiner(const Policy& policy, const Action& action)
      : policy_(policy),
        text_(trim(action.command.value_or(""))),
        start_(action.paths.empty() ? policy.project() : disk::resolve(action.paths[0])),
        where_(start_, policy.places.home) {}

  Findings findings() && {
    found_.script = read_script(text_);
    look_at_whole();
    for (const Part& part : found_.script.parts) look_at(part);
    return std::move(found_);
  }

 private:
  void look_at_whole() {
    found_.whole = policy_.allow.find(Subject::command, [&](const Rule& rule) {
      // With its quotes, which say where one part ends.
      return rule.pattern.empty() ||
             (!holds(rule.pattern, "*") && rule.text.substr(rule.text.find('(')) == '(' + text_ + ')');
    });
    if (found_.script.fork_bomb) found_.held.add({refuse, Cause::guard, "it is a fork bomb"});
    for (const auto& [rules, verdict] : {std::pair(&policy_.deny, refuse), std::pair(&policy_.ask, ask)}) {
      const Rule* rule = rules->find(Subject::command, [&](const Rule& each) {
        return (each.pattern.empty() || holds_any(each.pattern, "|&;<>")) && matches(each, text_);
      });
      if (rule != nullptr) found_.held.add(by_rule(verdict, *rule));
    }
    elsewhere(policy_.judge_file(Access::list, start_, start_), start_, true);
  }

  void look_at(const Part& part) {
    const Effects effects = effects_of(part);
    const std::string harm =
        destruction_by(part, effects, policy_.places.home, [&](const Word& word) { return targets(word); });
    if (!harm.empty()) found_.held.add({refuse, Cause::guard, to_utf8("it would " + harm)});
    if (const Rule* rule = narrowing_command(policy_.deny, part)) found_.held.add(by_rule(refuse, *rule));
    if (const Rule* rule = narrowing_command(policy_.ask, part)) found_.held.add(by_rule(ask, *rule));
    if (const Rule* rule = possibly_narrowing(policy_.deny, part)) {
      found_.held.add(
          {ask, Cause::rule, fmt::format("tenon cannot tell whether the deny rule {} applies", rule->text)});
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
    if (!where_.follow(part)) found_.unbounded = true;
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
    const bool covered = part.depth > covered_below_ || rule != nullptr || (found_.whole != nullptr && !elevates);
    if (rule != nullptr && (elevates || !holds(rule->pattern, "*")))
      covered_below_ = std::min(covered_below_, part.depth);
    if (rule != nullptr) found_.allowed_by = rule;
    if (elevates && !covered && policy_.mode != ModeId::bypass) {
      found_.held.add({ask,
                       Cause::guard,
                       fmt::format("{} runs a command as another user", part.program()),
                       {},
                       {suggested_rule(part)}});
      covered_below_ = std::min(covered_below_, part.depth);
    }
    if (plain && (part.words.empty() || part.wraps)) return covered;

    const bool read_only = plain && effects.read_only;
    found_.read_only &= read_only;
    found_.changes_by_rule |= covered && !read_only;
    if (covered) return true;
    found_.unbounded |= effects.unbounded;
    if (read_only && effects.harmless) return false;
    found_.harmless = false;
    const bool rides_along = read_only && !effects.sweeps && std::ranges::none_of(part.words, &Word::varies);
    (rides_along ? found_.riders : found_.unruled).push_back(suggested_rule(part));
    if (!read_only && found_.culprit.empty())
      found_.culprit = summary(part.words.empty() ? "setting " + text : std::string(part.program()), 40);
    return false;
  }

  void look_at(const Word& word, Access access, bool bounded, bool follows_links) {
    if (word.varies || word.text.empty()) return;
    const auto files = where_.files(word);
    if (!files) {
      found_.unbounded = true;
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
      if (ruling.verdict != allow && ruling.cause != Cause::elsewhere) found_.held.add(std::move(ruling));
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
        if (rule != nullptr) found_.held.add(by_rule(refuse, *rule));
      }
    }
  }

  // A redirect is the shell's own read or edit, which no rule for a command covers.
  void look_at(const Redirect& redirect) {
    const auto files = where_.files(redirect.file);
    if (redirect.file.varies || !files) {
      if (redirect.file.text.starts_with("<(")) return;
      found_.read_only &= !redirect.writes;
      found_.unknown_file = true;
      if (!redirect.writes) look_at_sweep({.unbounded = true});
      return;
    }
    for (const fs::path& path : *files) {
      if (is_stream(path)) continue;
      found_.read_only &= !redirect.writes;
      const fs::path real = disk::resolve(path);
      if (redirect.writes && found_.culprit.empty()) found_.culprit = "writing " + policy_.display(real);
      elsewhere(policy_.judge_file(redirect.writes ? Access::edit : Access::read, path.lexically_normal(), real), real,
                true);
    }
  }

  void elsewhere(Ruling ruling, const fs::path& path, bool bounded) {
    if (ruling.verdict == allow) {
      found_.needs_outside |= ruling.cause == Cause::rule && !policy_.in_folders(path);
    } else if (ruling.cause != Cause::elsewhere) {
      found_.held.add(std::move(ruling));
    } else if (bounded) {
      (is_impersonal(path) && !is_inside(path, policy_.places.home) ? found_.held_unconfined : found_.held)
          .add(std::move(ruling));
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
    found_.sweeps |= !folders.empty();
    const Rule* rule = policy_.deny.find(Subject::read, [&](const Rules::Placed& each) {
      return std::ranges::any_of(each.globs, [&](const PathGlob& glob) {
        return std::ranges::any_of(folders, [&](const fs::path& folder) { return glob.may_cover_below(folder); });
      });
    });
    if (rule != nullptr) found_.exposed = rule;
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

  const Policy& policy_;
  std::string text_;
  fs::path start_;
  Whereabouts where_;
  Findings found_;
  int covered_below_ = std::numeric_limits<int>::max();  // The depth of a wrapper whose rule covers what it runs.
};

}  // namespace

Findings examine_command(const Policy& policy, const Action& action) { return Examiner(policy, action).findings(); }

}  // namespace tenon::policy
