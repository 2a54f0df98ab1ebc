#include "daemon/git/branches.hpp"

#include <algorithm>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::git {

bool is_commit(const tools::Git& git, const std::string& revision) {
  return !git.ask({"rev-parse", "--quiet", "--verify", "--end-of-options", revision + "^{commit}"}).empty();
}

std::string current_branch(const tools::Git& git) { return git.ask({"branch", "--show-current"}); }

std::vector<std::string> remotes_of(const tools::Git& git) {
  const std::string names = git.ask({"remote"});
  std::vector<std::string> remotes;
  for (const std::string_view line : tools::split_lines(names)) remotes.emplace_back(trim(line));
  return remotes;
}

std::string push_remote(const tools::Git& git) {
  const std::vector<std::string> remotes = remotes_of(git);
  for (const std::string& name : {git.ask({"config", "branch." + current_branch(git) + ".pushRemote"}),
                                  git.ask({"config", "remote.pushDefault"}), std::string("origin")}) {
    if (std::ranges::count(remotes, name) > 0) return name;
  }
  return remotes.size() == 1 ? remotes[0] : "";
}

std::string main_line(const tools::Git& git) {
  for (const std::string& remote : {std::string("upstream"), push_remote(git)}) {
    if (remote.empty()) continue;
    std::string named = git.ask({"symbolic-ref", "--quiet", "--short", "refs/remotes/" + remote + "/HEAD"});
    if (!named.empty()) return named;
    for (const char* name : {"/main", "/master"}) {
      if (is_commit(git, "refs/remotes/" + remote + name)) return remote + name;
    }
  }
  return is_commit(git, "refs/heads/main") ? "main" : (is_commit(git, "refs/heads/master") ? "master" : "");
}

std::string shell_word(std::string_view text) {
  if (!text.empty() && holds_only(text, std::string(name_characters) + "./:@+-")) return std::string(text);
  std::string word = "'";
  for (const char c : text) word += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return word + '\'';
}

}  // namespace tenon::git
