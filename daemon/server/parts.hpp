// The daemon's parts, and the groups of methods that are made of them. Each group has a file of its own.
#pragma once

#include "daemon/server/router.hpp"
#include "protocol/types/home.hpp"

namespace tenon::agent {
class Agent;
}
namespace tenon::context {
class ClientContext;
}
namespace tenon::mcp {
class Servers;
}
namespace tenon::models {
class Models;
}
namespace tenon::session {
class Session;
class Sessions;
}  // namespace tenon::session
namespace tenon::undo {
class Checkpoints;
}

namespace tenon::server {

struct Parts {
  const Home& home;
  storage::Store& store;
  session::Sessions& sessions;
  models::Models& models;
  undo::Checkpoints& checkpoints;
  context::ClientContext& context;
  agent::Agent& agent;
  mcp::Servers& mcp;
};

void add_context_methods(Router& router, const Parts& parts);
void add_extension_methods(Router& router, const Parts& parts);
void add_file_methods(Router& router, const Parts& parts);
void add_history_methods(Router& router, const Parts& parts);
void add_image_tool(Router& router, const Parts& parts);
void add_job_methods(Router& router, const Parts& parts);
void add_library_methods(Router& router, const Parts& parts);
void add_listing_methods(Router& router, const Parts& parts);
void add_mcp_methods(Router& router, const Parts& parts);
void add_memory_methods(Router& router, const Parts& parts);
void add_permission_methods(Router& router, const Parts& parts);
void add_plugin_methods(Router& router, const Parts& parts);
void add_prompt_methods(Router& router, const Parts& parts);
void add_session_commands(Router& router, const Parts& parts);
void add_session_methods(Router& router, const Parts& parts);
void add_settings_methods(Router& router, const Parts& parts);
void add_team_commands(Router& router, const Parts& parts);
void add_test_and_git_commands(Router& router, const Parts& parts);
void add_undo_methods(Router& router, const Parts& parts);

}  // namespace tenon::server
