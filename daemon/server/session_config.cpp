#include "daemon/server/session_config.hpp"

#include "daemon/agent/commands.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/session/options.hpp"
#include "protocol/types/error.hpp"

namespace tenon::server {

net::Task<config::Config> config_of(const Home& home, fs::path cwd, std::string profile,
                                    const Environment& environment) {
  co_return co_await net::offload([&] { return config::load(home, cwd, profile, environment); });
}

net::Task<config::Config> config_of(const Home& home, const session::Session& session, const Environment& environment) {
  return config_of(home, session.cwd(), session.state().setting("profile"), environment);
}

net::Task<config::Config> config_or_defaults_of(const Home& home, const session::Session& session,
                                                const Environment& environment) try {
  co_return co_await config_of(home, session, environment);
} catch (const Error&) {
  co_return config::Config();
}

net::Task<config::Config> refresh_commands(const Parts& parts, session::Session& session,
                                           const Environment& environment) {
  config::Config config = co_await config_or_defaults_of(parts.home, session, environment);
  co_await net::offload([&] { return extensions::Catalogue::of(config, environment); });  // What follows finds it made.
  if (agent::announce_commands({session, config, environment}))
    session.audience.tell(session::options_of(session.state(), parts.models, config, environment));
  co_return config;
}

}  // namespace tenon::server
