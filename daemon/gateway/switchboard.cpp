#include "daemon/gateway/switchboard.hpp"

#include <fmt/format.h>

#include "daemon/gateway/requests.hpp"
#include "daemon/gateway/text/signatures.hpp"
#include "daemon/log.hpp"
#include "daemon/web/door.hpp"
#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

// Keeps the platform for as long as that takes.
net::Task<net::Served> deliver(std::shared_ptr<Platform> platform, net::Visit visit) {
  co_return co_await platform->receive(std::move(visit));
}

}  // namespace

void Switchboard::open(const config::Gateway& settings, std::shared_ptr<const session::Origin> origin) {
  std::exchange(reopened_, {}).request_stop();
  channels_.clear();
  origin_ = std::move(origin);
  bool takes_requests = false;
  for (const auto& [name, each] : settings.channels) {
    Opened& opened = channels_[name];
    try {
      const auto channel = std::make_shared<Channel>(parts_, name, each, origin_);
      if (channel->kind.make != nullptr) opened.bot = std::make_unique<Bot>(channel);
      opened.channel = channel;
      takes_requests |= !channel->kind.made.empty();
      take_up(opened);
    } catch (const Error& error) {
      opened.problem = error.what();
      log::warn("gateway, {}: {}", summary(name, 64), error.what());
    }
  }
  if (!takes_requests || settings.port != settings_.port) listener_.reset();
  settings_ = settings;
  if (takes_requests && !listener_ && !try_to_listen()) net::spawn(listen(weak_from_this(), reopened_.get_token()));
}

void Switchboard::take_up(const Opened& opened) {
  Channel& channel = *opened.channel;
  for (const Ledger::Unfinished& each : channel.ledger.unfinished()) {
    try {
      SessionPtr session = channel.session_of(each.chat);
      if (session && opened.bot) opened.bot->chat(each.chat).take_up(session, each.told);
      if (session && !opened.bot) channel.take_up(session, {});
      channel.release(session);
    } catch (const Error& error) {
      channel.report(error);
    }
  }
}

bool Switchboard::try_to_listen() try {
  listener_ =
      std::make_unique<web::Tenancy>(settings_.port, web::Tenant::gateway, std::bind_front(answer, weak_from_this()));
  log::info("the gateway listens on port {}", listener_->port());
  return true;
} catch (const Error& error) {
  const std::string problem = fmt::format("{}; the setting gateway.port chooses another", error.what());
  if (std::exchange(listener_problem_, problem) != problem) log::warn("gateway: {}", problem);
  return false;
}

net::Task<> Switchboard::listen(std::weak_ptr<Switchboard> weak, std::stop_token reopened) try {
  do co_await net::sleep(std::chrono::seconds(2), reopened);
  while (!weak.lock()->try_to_listen());
} catch (const Cancelled&) {
  co_return;
}

net::Task<net::Served> Switchboard::answer(std::weak_ptr<Switchboard> weak, net::Visit visit) try {
  if (weak.expired()) throw Cancelled();
  net::Task<net::Served> answering = weak.lock()->route(std::move(visit));
  co_return co_await std::move(answering);
} catch (const Stranger& stranger) {
  web::log_refusal(stranger.what());
  co_return error_answer(401, fmt::format("Refused: {}.", stranger.what()));
} catch (const net::TooLarge& error) {
  co_return error_answer(413, error.what());
} catch (const BadInput& error) {
  co_return error_answer(400, error.what());
} catch (const std::exception& error) {
  co_return error_answer(503, error.what());
}

// No coroutine, so that what it returns holds only its channel.
net::Task<net::Served> Switchboard::route(net::Visit visit) const {
  if (const auto why = web::foreignness(visit, settings_.hosts)) throw Stranger(std::string(*why));
  const std::string path = visit.target.substr(0, visit.target.find('?'));
  for (const auto& [name, opened] : channels_) {
    const std::shared_ptr<Channel>& channel = opened.channel;
    if (!channel || channel->kind.made.empty()) continue;
    if (channel->kind.name == "openai") {
      if (path.starts_with("/v1/") &&
          web::is_same_secret(visit.header("authorization"), "Bearer " + channel->tokens[0]))
        return answer_as_model(channel, std::move(visit));
    } else if (path == "/hooks/" + name) {
      return opened.bot ? deliver(opened.bot->platform(), std::move(visit)) : take_webhook(channel, std::move(visit));
    }
  }
  throw Stranger(path.starts_with("/hooks/") ? "a wrong or missing signature" : "a wrong or missing token");
}

bool Switchboard::is_connecting() const {
  return std::ranges::any_of(
      channels_, [](const auto& each) { return each.second.channel && each.second.channel->state == "connecting"; });
}

void Switchboard::describe(method::ChannelStatus& status) const {
  const auto found = channels_.find(status.name);
  if (found == channels_.end()) return status.problems.push_back("it is new: `tenon gateway start` opens it");
  status.state = "failed";
  if (!found->second.channel) return status.problems.push_back(to_utf8(found->second.problem));
  const Channel& channel = *found->second.channel;
  if (!channel.kind.made.empty() && !listener_) return status.problems.push_back(listener_problem_);
  status.state = channel.state;
  status.stranger = channel.stranger;
  if (!channel.problem.empty()) status.problems.push_back(channel.problem);
  if (channel.kind.made.empty()) return;
  status.address = fmt::format("http://127.0.0.1:{}/{}", listener_->port(),
                               channel.kind.name == "openai" ? "v1" : "hooks/" + channel.name);
}

}  // namespace tenon::gateway
