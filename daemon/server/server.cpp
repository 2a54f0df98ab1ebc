#include "daemon/server/server.hpp"

#include <boost/asio/signal_set.hpp>

#include "daemon/context/client_context.hpp"
#include "daemon/log.hpp"
#include "daemon/server/account_methods.hpp"
#include "daemon/server/connection.hpp"
#include "daemon/server/daemon_methods.hpp"
#include "daemon/server/doctor.hpp"
#include "daemon/server/model_methods.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_methods.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/net/http.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/version.hpp"

namespace tenon::server {
namespace {

using namespace std::chrono_literals;
using net::Task;
using Local = net::asio::local::stream_protocol;

class Server {
 public:
  explicit Server(const Home& home) : home_(home), store_(home.store()) {
    for (const auto add : {add_job_methods, add_permission_methods, add_settings_methods, add_undo_methods,
                           add_context_methods, add_library_methods, add_memory_methods}) {
      add(router_, parts_);
    }
    sessions_.on_removed = [this](const std::string& id) { checkpoints_.forget(id); };
    acceptor_.assign(Local(), rpc::listen_local(home.socket()).release());
    signals_.async_wait([this](const auto& cancelled, int) {
      if (!cancelled) stop();
    });
    net::spawn(accept());
  }

  void stop() {
    if (acceptor_.is_open()) net::spawn(wind_down());
  }

  Task<> stop_when_unused() {
    while (!connections_.empty() || any_turn_runs()) co_await net::sleep(100ms, {});
    stop();
  }

 private:
  Task<> accept() {
    while (acceptor_.is_open()) {
      auto [error, socket] = co_await acceptor_.async_accept(net::with_error);
      if (!error && rpc::peer_is_us(socket.native_handle())) {
        net::spawn(serve(std::make_shared<Connection>(std::move(socket))));
      } else if (error && acceptor_.is_open()) {
        log::warn("cannot accept a client: {}", error.message());
        co_await net::sleep(100ms, {});  // Out of descriptors, most likely.
      }
    }
  }

  Task<> serve(std::shared_ptr<Connection> connection) {
    connections_.insert(connection);
    co_await connection->serve(router_);
    connections_.erase(connection);
    sessions_.sweep();
  }

  bool any_turn_runs() const {
    return std::ranges::any_of(sessions_.live(), [](const auto& each) { return each.second->prompts.busy(); });
  }

  // Interrupts the turns, so that their logs end whole and their clients hear of it.
  Task<> wind_down() {
    acceptor_.close();
    ::unlink(home_.socket().c_str());
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    do {
      for (const auto& [id, session] : sessions_.live()) session->prompts.cancel_all();
      co_await net::sleep(1ms, {});
      if (!any_turn_runs()) {
        for (const auto& connection : connections_) connection->hang_up();
      }
      if (std::chrono::steady_clock::now() > deadline) {
        log::warn("stopped with a turn that would not end");
        std::_Exit(1);  // A worker still uses its session. The next daemon mends the log.
      }
    } while (any_turn_runs() || !connections_.empty());
    net::stop_loop();
  }

  const Home& home_;
  storage::Store store_;
  net::HttpClient http_;
  session::Sessions sessions_{store_};
  models::Models models_{home_, store_, http_};
  undo::Checkpoints checkpoints_{home_, sessions_};
  context::ClientContext context_;
  agent::CoolDowns cool_downs_;
  agent::Agent agent_{sessions_, {home_, models_, http_, checkpoints_, context_, cool_downs_}};
  const Parts parts_{home_, store_, sessions_, models_, checkpoints_, context_, agent_};
  Router router_;
  AccountMethods account_methods_{router_, home_};
  DaemonMethods daemon_methods_{router_, home_, sessions_, [this] { stop(); }};
  Doctor doctor_{router_, home_, models_};
  ModelMethods model_methods_{router_, home_, models_, http_};
  SessionMethods session_methods_{router_, home_, store_, sessions_, models_, agent_};
  Local::acceptor acceptor_{net::loop()};
  net::asio::signal_set signals_{net::loop(), SIGINT, SIGTERM, SIGHUP};
  std::set<std::shared_ptr<Connection>> connections_;
};

Server* running = nullptr;

}  // namespace

void serve(const Home& home, const std::function<void()>& on_ready) {
  Server server(home);
  running = &server;
  on_ready();
  log::open(home.log_file());
  log::info("tenond {} started as process {}", version(), ::getpid());
  net::run_loop();
  running = nullptr;
  log::info("stopped");
}

void stop_when_unused() {
  net::post([] { net::spawn(running->stop_when_unused()); });
}

}  // namespace tenon::server
