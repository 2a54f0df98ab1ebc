// What a session may do. Nothing here asks the user or changes anything; disk.hpp has its only I/O.
#pragma once

#include <functional>

#include "daemon/policy/modes.hpp"
#include "daemon/policy/rules.hpp"
#include "daemon/policy/secret_files.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::policy {

BOOST_DEFINE_FIXED_ENUM_CLASS(Verdict, char, allow, ask, refuse)

// What decided it. `guard` is for what tenon itself holds back.
BOOST_DEFINE_FIXED_ENUM_CLASS(Cause, char, mode, elsewhere, rule, secret, guard)

BOOST_DEFINE_FIXED_ENUM_CLASS(Confine, char, none, read_only, writable)

struct Ruling {
  Verdict verdict = Verdict::allow;
  Cause cause = Cause::mode;
  std::string why;  // A clause, as in "/etc/hosts is outside the project".
  Confine confine = Confine::none;
  std::vector<std::string> wanted;  // Allow rules that might let it run.

  // Takes the stricter of the two.
  void add(Ruling other);
};

// All are absolute, with links resolved.
struct Places {
  std::vector<fs::path> folders;  // The project, then those that the user added.
  fs::path home;                  // May be empty.
  std::vector<fs::path> own;      // tenon's settings, keys and store.
  Credentials credentials;
  std::vector<fs::path> scripts;  // That the project's hooks run.
};

enum class Access : char { list, read, edit };

class Rules {
 public:
  struct Placed : Rule {
    std::vector<PathGlob> globs;
  };

  explicit Rules(bool narrows) : narrows_(narrows) {}

  void add(std::string_view text, const Places& places);  // Throws BadInput.

  template <class Test>
  const Placed* find(Subject subject, Test test) const {
    for (const Placed& rule : all_) {
      if (rule.subject == subject && test(rule)) return &rule;
    }
    return nullptr;
  }
  const Placed* matching(Subject subject, std::string_view text) const;
  const Placed* any(Subject subject) const;
  const std::vector<Placed>& all() const { return all_; }

 private:
  bool narrows_;
  std::vector<Placed> all_;
};

// A call as policy sees it.
struct Action {
  ToolKind kind = ToolKind::other;
  std::string tool;
  std::vector<fs::path> paths;  // Absolute. For a command, the folder that it runs in.
  std::optional<std::string> command;
  std::optional<std::string> domain;
  bool leaves_sandbox = false;
  std::optional<bool> types_into_confined;  // Set if `command` is input for a running one.
};

struct Policy {
  ModeId mode = ModeId::ask;
  Places places;
  Rules allow{false};
  Rules ask{true};
  Rules deny{true};
  std::string doubt;  // If there is one, every call asks.

  // Where the session's agent has a mode, `mode` is the narrower of that and the user's.
  struct Narrowed {
    std::string agent;
    ModeId to;
    ModeId from;
  };
  std::optional<Narrowed> narrowed;
  void choose(ModeId users);

  // Whether a file belongs to a skill or a plugin. It may be empty, and may block.
  std::function<bool(const fs::path&)> is_of_skill;

  // Called only where it matters, as it may block.
  using HasSandbox = std::function<bool()>;

  // Throws Error.
  Ruling judge(const Action& action, const HasSandbox& has_sandbox) const;

  // `written` is the path by which the file was reached, and `real` has its links resolved.
  Ruling judge_file(Access access, const fs::path& written, const fs::path& real) const;

  // For the sandbox, of files whose links are resolved.
  bool hides(const fs::path& file) const;
  bool protects(const fs::path& file) const;
  std::vector<fs::path> hidden_elsewhere() const;

  const fs::path& project() const { return places.folders.front(); }
  bool in_folders(const fs::path& path) const;
  std::string display(const fs::path& path) const;
};

Ruling judge_command(const Policy& policy, const Action& action, const Policy::HasSandbox& has_sandbox);

Ruling by_rule(Verdict verdict, const Rule& rule);

}  // namespace tenon::policy
