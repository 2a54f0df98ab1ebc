#include "daemon/session/family.hpp"

#include "daemon/policy/modes.hpp"
#include "daemon/session/session.hpp"

namespace tenon::session {
namespace {

// An empty one sets no bound.
std::string narrower(const std::string& a, const std::string& b) {
  if (a.empty() || b.empty()) return a + b;
  const policy::ModeId first = policy::mode_named(a).id;
  return policy::narrower(first, policy::mode_named(b).id) == first ? a : b;
}

}  // namespace

Session& root_of(Session& session) { return session.family.parent ? root_of(*session.family.parent) : session; }

int depth_of(const Session& session) { return session.family.parent ? depth_of(*session.family.parent) + 1 : 0; }

std::string mode_for_child(const Session& child) {
  const std::string mode = rights_of(*child.family.parent)["mode"], leave = child.state().setting("leave");
  return !leave.empty() && (mode == "ask" || mode == "accept-edits") ? leave : mode;
}

std::map<std::string, std::string> rights_of(const Session& session) {
  const State& state = session.state();
  if (!session.family.parent) return state.settings;
  std::map<std::string, std::string> rights = rights_of(*session.family.parent);
  const bool is_chosen = state.setting("mode") != state.setting("given_mode");  // By the user, for this one.
  rights["mode"] = narrower(mode_for_child(session), is_chosen ? state.setting("mode") : "");
  if (const std::string mode = narrower(rights["agent_mode"], state.setting("agent_mode"));
      mode != rights["agent_mode"]) {
    rights["agent_mode"] = mode;
    rights["agent"] = state.setting("agent");
  }
  rights["deny"] += '\n' + state.setting("deny");
  return rights;
}

}  // namespace tenon::session
