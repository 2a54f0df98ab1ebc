#include "daemon/chat_page/first_phase.hpp"

#include "daemon/extensions/specs.hpp"
#include "daemon/map/service.hpp"

namespace tenon::chat_page {

net::Task<> show_map(session::Session& session, const providers::Model& model, std::string task,
                     agent::CallRules rules) {
  if (session.state().notes.contains("map") || (rules.agent != nullptr && !rules.agent->may_use("read"))) co_return;
  const std::stop_token stop = session.prompts.stop_token();
  const std::size_t tokens = std::min<std::int64_t>(model.context / 12, 4'000);
  try {
    const std::string map = co_await net::offload([&] { return map::map_for(session, task, tokens, stop); });
    session.append(Note{"map", "A map of the project:\n" + map});
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    session.notify(std::string("The model gets no map of the project: ") + error.what());
  }
}

}  // namespace tenon::chat_page
