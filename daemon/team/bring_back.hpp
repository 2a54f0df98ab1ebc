#pragma once

#include "daemon/team/errand.hpp"
#include "daemon/team/worktree.hpp"

namespace tenon::team {

// Of a session's folder, with what it may read. An empty `id` is for a new one. Blocks.
Worktree make_worktree(session::Session& session, const Home& home, const config::Config& config,
                       const std::stop_token& stop, const std::string& id = "");

struct BroughtBack {
  std::string words;    // For the model and the user.
  bool is_all = false;  // The worktree holds nothing more.
};

// Makes a worktree's changes in the project as one edit of the errand's session, so that it is approved and undone like
// any other. Later changes to the project stay. If one is in the way, nothing changes. Blocks.
BroughtBack bring_back(const Errand& errand, const Worktree& worktree);

}  // namespace tenon::team
