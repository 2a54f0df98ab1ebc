#include "daemon/mcp/server.hpp"

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/service.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;
using net::Task;

constexpr int max_sign_ins = 2;  // For one request. The second is for a wider scope.

Task<> give_up_after(std::chrono::milliseconds time, std::function<void()> give_up, std::stop_token in_time) try {
  co_await net::sleep(time, std::move(in_time));
  give_up();
} catch (const Cancelled&) {
  co_return;
}

}  // namespace

void Server::wake(bool doubts) {
  if (attempt_ && !attempt_->ended) return;
  if (doubts && net::in({}) >= wares_->fresh_until) is_stale_ = true;
  if (attempt_ && is_running() && !is_stale_) {
    use();  // Its idle time starts anew.
    return;
  }
  attempt_ = std::make_shared<Attempt>();
  net::spawn(prepare(shared_from_this(), attempt_));
}

// It is nobody's own, so an interrupt leaves it going for the others.
Task<> Server::prepare(std::shared_ptr<Server> self, std::shared_ptr<Attempt> attempt) {
  const auto held = use();
  std::stop_source in_time;
  const auto give_up = [self] {
    if (self->connection_)
      self->connection_->close(
          fmt::format("it did not get ready in {:g} s; MCP_TIMEOUT sets that time, in milliseconds",
                      self->launch.start_ms / 1000.0));
  };
  net::spawn(give_up_after(1ms * launch.start_ms, give_up, in_time.get_token()));
  try {
    const auto before = wares_;
    is_stale_ = true;
    for (int round = 0; round < 3 && is_stale_; ++round) {  // Many change their lists as they start.
      if (!is_running()) co_await connect();
      const auto connection = connection_;
      is_stale_ = false;
      try {
        Wares wares = co_await fetch_wares(*connection, launch);
        wares.hide(secrets());
        wares_ = std::make_shared<Wares>(std::move(wares));
      } catch (const Expired&) {
        if (round > 0) throw;
        is_stale_ = true;
      }
    }
    if (before->prompts != wares_->prompts) on_new_prompts();
  } catch (const std::exception& error) {
    attempt->failure = std::current_exception();
    attempt->was_refused = dynamic_cast<const Unauthorized*>(&error) != nullptr;
    is_stale_ = true;
  }
  in_time.request_stop();
  attempt->ended = net::in({});
  bell_.ring();
}

Task<> Server::connect() {
  for (bool probes = probes_;; probes = false) {
    const auto connection = connection_ = std::make_shared<Connection>(
        launch, launch.kind == Kind::stdio ? stdio_transport(launch) : http_transport(launch, grants_));
    connection->on_change = [weak = weak_from_this()](std::string_view list) {
      const auto self = weak.lock();
      if (self) self->is_stale_ = true;
      if (self && list == "prompts") self->wake(false);  // Clients show those.
    };
    try {
      co_await connection->open(probes);
      probes_ = connection->is_stateless() || launch.kind != Kind::stdio;
      co_return log::info("the MCP server {} is ready, in the revision {}", launch.name, connection->revision());
    } catch (const std::exception& error) {
      const bool was_closed = !connection->is_open();
      connection->close(error.what());
      if (probes && connection->why_closed().starts_with(tools::process_ended)) continue;
      if (was_closed) throw Error(connection->why_closed());
      throw;
    }
  }
}

Task<bool> Server::settle(std::chrono::milliseconds patience, std::stop_token stop) {
  const auto attempt = attempt_;
  co_return !attempt ||
      co_await bell_.wait([&] { return attempt->ended.has_value(); }, attempt->began + patience, stop);
}

Task<> Server::ready(std::stop_token stop) {
  wake(false);
  const auto attempt = attempt_;
  co_await bell_.wait([&] { return attempt->ended.has_value(); }, net::Deadline::max(), stop);
  if (attempt->failure) std::rethrow_exception(attempt->failure);
}

// Only what the server has refused is tried again, as anything else may have had effects.
Task<> Server::persist(std::function<Task<>()> work, const Caller& caller) try {
  const auto held = use();
  const auto show = [&](std::string url) -> Task<> {
    if (!co_await offer_page(launch, "Sign in to " + launch.name, "This MCP server wants to know who you are.", url,
                             caller))
      throw Error("the user did not sign in");
  };
  for (int sign_ins = 0, lapses = 0;;) {
    try {
      co_await ready(caller.stop);
      co_return co_await work();
    } catch (const Expired&) {
      if (lapses++ > 0) throw;
      continue;
    } catch (const Unauthorized& refusal) {
      grants_.challenge(launch) = refusal.challenge;
      if (sign_ins++ == max_sign_ins) throw Error("it refuses access, even after a sign-in");
      if (caller.session == nullptr) throw;
    }
    co_await sign_in(grants_, launch, show, caller.stop);
  }
} catch (...) {
  fail(std::current_exception());
}

Task<std::shared_ptr<const Wares>> Server::current_wares(const Caller& caller) {
  co_await persist([]() -> Task<> { co_return; }, caller);
  co_return wares_;
}

Task<json::value> Server::request(std::string method, json::object params, const Caller& caller, net::Headers headers) {
  ++calls_;
  const std::shared_ptr<void> counted(nullptr, [this](void*) { --calls_; });
  json::value result;
  co_await persist([&]() -> Task<> { result = co_await connection_->request(method, params, caller, headers); },
                   caller);
  co_return result;
}

Task<Listing> Server::list(std::string method, std::string key, const Caller& caller) {
  Listing listing;
  const auto work = [&]() -> Task<> {
    const auto connection = connection_;
    listing = co_await fetch_list(*connection, method, key, caller);
  };
  co_await persist(work, caller);
  co_return listing;
}

Task<> Server::log_in(ShowPage show, std::stop_token stop) try {
  if (launch.kind == Kind::stdio) throw Error("it is a program, which takes its keys from the env of its settings");
  try {
    co_await ready(stop);
  } catch (const Unauthorized& refusal) {
    grants_.challenge(launch) = refusal.challenge;
  }
  co_await sign_in(grants_, launch, std::move(show), stop);
  this->stop();
} catch (...) {
  fail(std::current_exception());
}

Task<bool> Server::log_out() {
  stop();
  co_return launch.kind != Kind::stdio&& co_await grants_.keep(launch, std::nullopt);
}

void Server::stop() {
  if (connection_) connection_->close("it was stopped");
  if (attempt_ && attempt_->ended) attempt_.reset();
}

std::shared_ptr<void> Server::use() {
  ++users_;
  idle_.request_stop();
  return {
      nullptr, [self = shared_from_this()](void*) {
        if (--self->users_ > 0 || self->launch.idle_seconds <= 0 || !self->is_running()) return;
        self->idle_ = {};
        net::spawn(give_up_after(1s * self->launch.idle_seconds, [self] { self->stop(); }, self->idle_.get_token()));
      }};
}

bool Server::failed_slowly() const {
  return attempt_ && attempt_->failure && *attempt_->ended > attempt_->began + 1s && *attempt_->ended > net::in(-5min);
}

void Server::rethrow_failure() const {
  if (attempt_ && attempt_->failure) fail(attempt_->failure);
}

session::Secrets Server::secrets() const {
  session::Secrets all;
  all.add(launch.secrets);
  if (launch.kind != Kind::stdio) all.add(grants_.secrets(launch));
  return all;
}

void Server::fail(const std::exception_ptr& failure) const try {
  std::rethrow_exception(failure);
} catch (const Cancelled&) {
  throw;
} catch (const Unauthorized&) {
  throw Error(fmt::format("The MCP server {0} needs the user to sign in, with `tenon mcp login {0}`.", launch.name));
} catch (const std::exception& error) {
  throw Error(secrets().hidden(to_utf8(fmt::format("The MCP server {} failed: {}", launch.name, error.what()))));
}

}  // namespace tenon::mcp
