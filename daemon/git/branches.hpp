// Where a repository stands. All here blocks, looks at no file of the work tree, and gives empty text for "none".
#pragma once

#include "tools/git/git.hpp"

namespace tenon::git {

bool is_commit(const tools::Git& git, const std::string& revision);
std::string current_branch(const tools::Git& git);
std::vector<std::string> remotes_of(const tools::Git& git);

// Where the current branch is pushed to.
std::string push_remote(const tools::Git& git);

// The branch that others start from, such as "origin/main", or "main" where there is no remote.
std::string main_line(const tools::Git& git);

// As one word of a shell's command.
std::string shell_word(std::string_view text);

}  // namespace tenon::git
