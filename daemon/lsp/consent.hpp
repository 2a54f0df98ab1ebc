// Language servers and formatters can run a project's code, so the user decides once for each project.
#pragma once

#include "daemon/config/config.hpp"

namespace tenon::lsp {

enum class Consent : char { given, refused, open };

// No I/O where it has never come up. Config::trusted is not enough: a setting that the user adds gets that unasked.
Consent consent_in(const config::Config& config);

// Blocks, and throws Error. A refusal stops the servers of the project and its worktrees.
void save_consent(const Home& home, const fs::path& project, bool is_given);

// An edit brings the matter up only once for each project, while the daemon lives.
bool was_brought_up(const config::Config& config);
void mark_brought_up(const config::Config& config);

}  // namespace tenon::lsp
