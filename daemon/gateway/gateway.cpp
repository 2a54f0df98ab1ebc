#include "daemon/gateway/gateway.hpp"

#include <fmt/format.h>

#include "daemon/automation/unattended.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/gateway/requests.hpp"
#include "daemon/gateway/switchboard.hpp"
#include "daemon/log.hpp"
#include "daemon/models/local_table.hpp"
#include "daemon/models/models.hpp"
#include "daemon/server/later.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/text.hpp"
#include "providers/accounts.hpp"

namespace tenon::gateway {
namespace {

using net::Task;
using OriginPtr = std::shared_ptr<const session::Origin>;

fs::path switch_file(const Home& home) { return home.data / "gateway.json"; }

// The same before and after a restart, so that what works today works then.
method::Hello lasting_part(const session::Origin& origin) {
  Environment plain = automation::plain_part(origin.environment, "");
  for (const auto& [name, value] : origin.environment) {
    if (name.ends_with("_BASE_URL") && value.find_first_of("@?") == npos) plain[name] = value;
  }
  return method::Hello::of(plain, origin.umask);
}

Task<> check_model(const server::Parts& parts, const Terms& terms, OriginPtr origin, OriginPtr asker,
                   std::stop_token stop) {
  const config::Config& config = terms.config();
  const models::Caller caller{
      .environment = origin->environment, .config = config, .stop = std::move(stop), .project = terms.folder};
  std::string model = terms.settings.model.value_or(parts.models.usual(config, origin->environment).value_or(""));
  if (model.empty()) model = co_await parts.models.find_one(caller);
  if (models::is_local(model, config)) co_return;
  const providers::Model reached = co_await parts.models.reach(model, caller);
  // A server at an address of the user's may need no key.
  const std::string source = providers::setup_of(reached.provider, asker->environment, config.providers).key_source;
  if (reached.key.empty() && !source.empty()) throw Error(source + " is set only in this shell");
}

Task<json::value> status_of(const server::Parts& parts, std::weak_ptr<Switchboard> weak, OriginPtr asker,
                            std::stop_token stop) {
  using namespace std::chrono_literals;
  for (auto waited = 0ms; waited < 10s && !weak.expired() && weak.lock()->is_connecting(); waited += 20ms)
    co_await net::sleep(20ms, stop);

  const config::Gateway settings = co_await net::offload([&] { return gateway_settings(parts.home); });
  method::GatewayStatus::Result result{!weak.expired()};
  for (const auto& [name, channel] : settings.channels) {
    method::ChannelStatus& status = result.channels.emplace_back(
        method::ChannelStatus{name, lowercase(channel.kind.value_or(name)), channel.folder.value_or(""),
                              channel.mode.value_or("ask"), "off"});
    if (weak.expired()) continue;
    weak.lock()->describe(status);
    if (status.state != "ready") continue;
    try {
      if (kind_of(name, channel).make != nullptr && channel.senders.empty())
        status.problems.emplace_back("nobody is listed: write to the bot, then run `tenon gateway` to see your id");
      const OriginPtr origin = weak.lock()->origin();
      const Terms terms =
          co_await net::offload([&, &channel = channel] { return Terms(parts.home, channel, origin->environment); });
      if (status.address && terms.config().awaits_trust)
        status.problems.emplace_back(
            "its sessions wait to be told whether the project is trusted: run `tenon trust` there");
      co_await check_model(parts, terms, origin, asker, stop);
    } catch (const Error& error) {
      const std::string_view why = error.what();  // Its own remedies are for a shell.
      status.problems.push_back(
          fmt::format("{}. The gateway has none of your shell's keys: `tenon auth login` stores one.",
                      printable(why.substr(0, std::min(why.find(". "), why.find('\n'))))));
    }
  }
  co_return to_json(result);
}

}  // namespace

Gateway::Gateway(server::Router& router, const server::Parts& parts) : parts_(parts) {
  router.bind(*this, &Gateway::answer_status);
  router.bind(*this, &Gateway::turn);
  router.bind(*this, &Gateway::add);
  router.bind(*this, &Gateway::remove);
  if (std::error_code error; !fs::exists(switch_file(parts.home), error)) return;

  switchboard_ = std::make_shared<Switchboard>(parts_);
  net::post([this] {  // After the turns that a former daemon has handed over are back.
    try {
      open();
    } catch (const Error& error) {
      log::warn("cannot open the gateway: {}", error.what());
      close();
    }
  });
}

bool Gateway::is_answering() { return open_completions > 0; }

void Gateway::close() { switchboard_.reset(); }

void Gateway::open() {
  const auto stored = read_file(switch_file(parts_.home), std::size_t{1} << 20);
  const config::Gateway settings = gateway_settings(parts_.home);
  if (!stored || settings.channels.empty()) return close();
  const auto hello = from_json<method::Hello>(parse_json(*stored));
  if (!switchboard_) switchboard_ = std::make_shared<Switchboard>(parts_);
  switchboard_->open(settings, std::make_shared<session::Origin>(session::Origin{hello.environment(), hello.umask}));
}

void Gateway::answer_status(server::Peer& peer, const method::GatewayStatus& /*params*/, const server::Reply& reply) {
  server::answer_later(reply, [this, origin = peer.origin](std::stop_token stop) {
    return status_of(parts_, switchboard_, origin, std::move(stop));
  });
}

void Gateway::turn(server::Peer& peer, const method::SwitchGateway& params, const server::Reply& reply) {
  server::answer_later(reply, [this, on = params.on, origin = peer.origin](std::stop_token stop) -> Task<json::value> {
    co_await net::offload([&] {
      const fs::path file = switch_file(parts_.home);
      if (!on) return void(fs::remove(file));
      config::change_file(file,
                          [&](const std::string& /*former*/) { return serialize(to_json(lasting_part(*origin))); });
    });
    on ? open() : close();
    co_return co_await status_of(parts_, switchboard_, origin, stop);
  });
}

void Gateway::add(server::Peer& peer, const method::AddChannel& params, const server::Reply& reply) {
  lasting_part(*peer.origin);  // If the gateway cannot be started from there, say so before a token is typed.
  server::answer_later(reply, [this, params](std::stop_token /*stop*/) -> Task<json::value> {
    const auto result = co_await net::offload([&] { return add_channel(parts_.home, params); });
    // How far the former account had read means nothing to another.
    if (!params.tokens.empty()) Ledger(parts_.store.database(), params.channel).set_cursor("");
    co_return to_json(result);
  });
}

void Gateway::remove(server::Peer& /*peer*/, const method::RemoveChannel& params, const server::Reply& reply) {
  server::answer_later(reply, [this, params](std::stop_token /*stop*/) -> Task<json::value> {
    co_await net::offload([&] { remove_channel(parts_.home, params.channel); });
    Ledger(parts_.store.database(), params.channel).forget_all();
    open();
    co_return json::object();
  });
}

}  // namespace tenon::gateway
