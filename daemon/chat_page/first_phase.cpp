#include "daemon/chat_page/first_phase.hpp"

#include "daemon/agent/gate.hpp"
#include "daemon/extensions/specs.hpp"
#include "daemon/map/map.hpp"

namespace tenon::chat_page {

net::Task<> show_map(session::Session& session, const providers::Model& model, std::string task,
                     agent::CallRules rules) {
  if (session.state().notes.contains("map") || (rules.agent != nullptr && !rules.agent->may_use("read"))) co_return;
  const agent::Gate gate(session, rules.home, rules.config, true);
  const map::View view{rules.home, session.workspace(), [&](const fs::path& file) { return gate.may_read(file); },
                       session.prompts.stop_token()};
  const std::size_t tokens = std::min<std::int64_t>(model.context / 12, 4'000);
  try {
    const std::string map = co_await net::offload([&] { return map::repository_map(view, task, tokens); });
    session.append(Note{"map", "A map of the project:\n" + map});
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    session.notify(std::string("The model gets no map of the project: ") + error.what());
  }
}

}  // namespace tenon::chat_page
