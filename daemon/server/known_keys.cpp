#include "daemon/server/known_keys.hpp"

#include "daemon/models/models.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/session/sessions.hpp"

namespace tenon::server {

session::Secrets known_keys(const Parts& parts, const session::Origin& origin, const fs::path& cwd) {
  session::Secrets secrets;
  secrets.add(parts.models.keys().known(config_or_defaults(parts.home, cwd), origin.environment));
  return secrets;
}

void learn_keys(const Parts& parts, const session::Origin& origin, session::Session& session) {
  learn_keys(parts, origin, session,
             config_or_defaults(parts.home, session.cwd(), origin.environment, session.state().setting("profile")));
}

void learn_keys(const Parts& parts, const session::Origin& origin, session::Session& session,
                const config::Config& config) {
  session.secrets.add(parts.models.keys().known(config, origin.environment));
  if (session.origin) session.secrets.add(parts.models.keys().known(config, session.origin->environment));
}

std::shared_ptr<session::Session> session_to_change(const Parts& parts, const Peer& peer, const std::string& id) {
  std::shared_ptr<session::Session> session = parts.sessions.get(id);
  learn_keys(parts, *peer.origin, *session);
  return session;
}

}  // namespace tenon::server
