#include "daemon/server/server.hpp"

#include <boost/asio/signal_set.hpp>
#include <poll.h>

#include "daemon/agent/agent.hpp"
#include "daemon/automation/automation.hpp"
#include "daemon/browser/browser_tool.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/extensions/built_in.hpp"
#include "daemon/fetch/web_tools.hpp"
#include "daemon/gateway/gateway.hpp"
#include "daemon/hooks/stays.hpp"
#include "daemon/log.hpp"
#include "daemon/lsp/install.hpp"
#include "daemon/map/service.hpp"
#include "daemon/mcp/servers.hpp"
#include "daemon/server/account_methods.hpp"
#include "daemon/server/connection.hpp"
#include "daemon/server/daemon_methods.hpp"
#include "daemon/server/desktop.hpp"
#include "daemon/server/doctor.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/listing.hpp"
#include "daemon/server/model_methods.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/upgrade.hpp"
#include "daemon/server/web_methods.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/net/http.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/version.hpp"
#include "storage/warm_up.hpp"

namespace tenon::server {
namespace {

using namespace std::chrono_literals;
using net::Task;
using Local = net::asio::local::stream_protocol;

constexpr std::ptrdiff_t max_clients = 512;  // Half of the usual 1,024 descriptors stay for the sessions.

class Server {
 public:
  Server(const Home& home, Fd lock, Lifetime lifetime, Fd listener)
      : home_(home), lock_(std::move(lock)), lifetime_(lifetime), store_(home.store()) {
    for (const auto add :
         {add_session_methods,  add_listing_methods,       add_prompt_methods,     add_history_methods,
          add_session_commands, add_job_methods,           add_permission_methods, add_settings_methods,
          add_undo_methods,     add_context_methods,       add_library_methods,    add_memory_methods,
          add_file_methods,     add_extension_methods,     add_plugin_methods,     add_mcp_methods,
          add_team_commands,    add_test_and_git_commands, add_image_tool,         lsp::install}) {
      add(router_, parts_);
    }
    map::install(home_, models_);
    browser::install();
    fetch::add_fetch(http_);
    fetch::add_web_search(http_, models_);
    sessions_.on_change = [this](const session::Session& session) { announce(session); };
    sessions_.on_imported = [this](const storage::SessionRow& row) { tell_lists(row, nullptr); };
    sessions_.tell_watchers = [this](const auto& session, const auto& event) { tell_watchers(session.id(), event); };
    sessions_.on_removed = [this](const std::string& id) { announce_removal(id); };
    sessions_.on_swept = [this] {
      stays_.after_sweep();
      watch_idleness();
    };
    signals_.async_wait([this](const auto& cancelled, int) {
      if (!cancelled) stop();
    });
    listen(listener ? std::move(listener) : rpc::listen_local(home.socket()));
    watch_idleness();
  }

  // While the first client is still on its way.
  void warm_up() {
    net::run_on_worker([] { extensions::built_in_agents(); });
    storage::warm_up(store_);
  }

  void take_over(const Succession& succession) {
    server::take_over(parts_, succession, [this](int descriptor) -> Connection& { return admit(Fd(descriptor)); });
  }

  void stop() {
    if (acceptor_.is_open()) net::spawn(wind_down());
  }

  Task<> stop_when_unused() {
    while (!connections_.empty() || any_turn_runs()) co_await net::sleep(100ms, {});
    stop();
  }

 private:
  void listen(Fd listener) {
    acceptor_.assign(Local(), listener.release());
    acceptor_.non_blocking(true);
    net::spawn(accept());
  }

  // Not an asynchronous accept, whose socket would be nowhere to be found at a hand-over.
  Task<> accept() {
    do {
      if (!accept_waiting()) co_await net::sleep(100ms, {});  // Out of descriptors, most likely.
    } while (!std::get<0>(co_await acceptor_.async_wait(Local::acceptor::wait_read, net::with_error)));
  }

  bool accept_waiting() {
    while (Fd socket{::accept4(acceptor_.native_handle(), nullptr, nullptr, SOCK_CLOEXEC)}) {
      if (!rpc::peer_is_us(socket.get())) continue;
      if (is_full()) {
        const Error full("512 clients are connected to the daemon, the most it takes; close some");
        std::ignore = write_all(socket.get(), rpc::error_response(nullptr, rpc::to_rpc_error(full)));
      } else {
        admit(std::move(socket));
      }
    }
    if (errno == EAGAIN || !acceptor_.is_open()) return true;
    log::warn("cannot accept a client: {}", std::strerror(errno));
    return false;
  }

  // In a burst, many may have left before they were first read.
  bool is_full() const {
    const auto is_there = [](const auto& connection) {
      pollfd socket{connection->descriptor(), POLLRDHUP};
      return ::poll(&socket, 1, 0) == 0;
    };
    return std::ssize(connections_) >= max_clients && std::ranges::count_if(connections_, is_there) >= max_clients;
  }

  Connection& admit(Fd socket) {
    const auto connection =
        std::make_shared<Connection>(Local::socket(net::loop(), Local(), socket.release()), router_);
    connections_.insert(connection);
    idle_.request_stop();
    net::spawn(serve(connection));
    return *connection;
  }

  Task<> serve(std::shared_ptr<Connection> connection) {
    co_await connection->serve([this] { upgrade_.attempt(); });
    connections_.erase(connection);
    connection->close();
    sessions_.sweep();
  }

  void announce(const session::Session& session) {
    stays_.after_change(session);
    if (session.family.parent) return;  // It is in no list.
    desktop_.after_change(session);
    tell_lists(session.row(), &session);
  }

  void tell_lists(const storage::SessionRow& row, const session::Session* live) {
    for (const auto& connection : connections_) {
      if (!connection->peer().watches) continue;
      connection->send(rpc::notification(method::SessionChanged::name, to_json(session_info(row, live))));
    }
  }

  void announce_removal(const std::string& id) {
    checkpoints_.forget(id);
    stays_.after_removal(id);
    mcp_.from_clients.erase(id);
    for (const auto& connection : connections_) {
      if (connection->peer().watches) connection->peer().tell(id, event::extension(method::SessionDeleted{}), 0);
    }
  }

  // Those that are attached have been told.
  void tell_watchers(const std::string& id, const event::Event& event) {
    for (const auto& connection : connections_) {
      Peer& peer = connection->peer();
      if (peer.watches && std::ranges::count(peer.attached(), id) == 0) peer.tell(id, event, 0);
    }
  }

  bool any_turn_runs() const {
    return std::ranges::any_of(sessions_.live(), [](const auto& each) { return each.second->prompts.busy(); });
  }

  // A session stays in memory for as long as it has a client, a turn or a job.
  bool is_unused() const {
    return connections_.empty() && sessions_.live().empty() && !automation_.has_work_ahead() && !gateway_.is_on();
  }

  void watch_idleness() {
    if (lifetime_ != Lifetime::until_idle || !is_unused()) return;
    std::exchange(idle_, {}).request_stop();
    net::spawn(exit_when_idle(idle_.get_token()));
  }

  Task<> exit_when_idle(std::stop_token used) try {
    co_await net::sleep(1s, used);
    const int seconds =
        co_await net::offload([home = home_] { return config_or_defaults(home, "/").idle_seconds; }, used);
    if (seconds <= 0) co_return;
    co_await net::sleep(std::chrono::seconds(seconds - 1), used);
    // Whoever has connected by the time that the socket has no name must still be served.
    ::unlink(home_.socket().c_str());
    accept_waiting();
    if (is_unused()) co_return stop();
    acceptor_.close();
    listen(rpc::listen_local(home_.socket()));
  } catch (const Cancelled&) {
    co_return;
  }

  // Interrupts the turns, so that their logs end whole and their clients hear of it.
  Task<> wind_down() {
    automation_.stop();
    gateway_.close();
    acceptor_.close();
    ::unlink(home_.socket().c_str());
    const auto deadline = std::chrono::steady_clock::now() + 10s;
    do {
      for (const auto& [id, session] : sessions_.live()) session->prompts.suspend();
      co_await net::sleep(1ms, {});
      if (!any_turn_runs()) {
        for (const auto& connection : connections_) connection->hang_up();
      }
      if (std::chrono::steady_clock::now() > deadline) {
        log::warn("stopped with a turn that would not end");
        std::_Exit(1);  // A worker still uses its session. The next daemon mends the log.
      }
    } while (!stays_.wind_down() || any_turn_runs() || !connections_.empty());
    net::stop_loop();
  }

  const Home& home_;
  Fd lock_;
  Lifetime lifetime_;
  storage::Store store_;
  net::HttpClient http_;
  session::Sessions sessions_{store_};
  models::Models models_{home_, store_, http_};
  undo::Checkpoints checkpoints_{home_, sessions_};
  context::ClientContext context_;
  hooks::Stays stays_{home_, sessions_};
  agent::CoolDowns cool_downs_;
  agent::Agent agent_{sessions_,
                      {home_, models_, http_, checkpoints_, context_, stays_, cool_downs_,
                       [this](const session::Session& session) { return upgrade_.park(session); }}};
  mcp::Servers mcp_{home_, http_, sessions_};
  const Parts parts_{home_, store_, sessions_, models_, checkpoints_, context_, agent_, mcp_};
  Router router_;
  Connections connections_;
  Upgrade upgrade_{parts_, connections_, [this] {
                     return Succession{lock_.get(), acceptor_.native_handle(), lifetime_ == Lifetime::until_idle};
                   }};
  Desktop desktop_{home_};
  AccountMethods account_methods_{router_, home_};
  DaemonMethods daemon_methods_{router_, home_, sessions_, lifetime_ == Lifetime::with_stdio ? nullptr : &upgrade_,
                                [this] { stop(); }};
  Doctor doctor_{router_, home_, models_};
  ModelMethods model_methods_{router_, home_, store_, models_, http_};
  WebMethods web_methods_{router_, [this](Fd socket) -> Peer& { return admit(std::move(socket)).peer(); }};
  automation::Automation automation_{router_, parts_};
  gateway::Gateway gateway_{router_, parts_};
  Local::acceptor acceptor_{net::loop()};
  net::asio::signal_set signals_{net::loop(), SIGINT, SIGTERM, SIGHUP};
  std::stop_source idle_;
};

Server* running = nullptr;

void run(Server& server, const Home& home) {
  running = &server;
  log::open(home.log_file());
  log::info("tenond {} started as process {}", version(), ::getpid());
  net::run_loop();
  running = nullptr;
  log::info("stopped");
}

}  // namespace

void serve(const Home& home, Fd lock, Lifetime lifetime, const std::function<void()>& on_ready) {
  Server server(home, std::move(lock), lifetime, {});
  on_ready();
  server.warm_up();
  run(server, home);
}

void succeed(const Home& home, Fd state) {
  ::close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
  const auto succession =
      from_json<Succession>(parse_json(read_all(state.get(), "the daemon's state", std::size_t{1} << 32)));
  state.close();
  Server server(home, Fd(succession.lock), succession.on_demand ? Lifetime::until_idle : Lifetime::until_stopped,
                Fd(succession.listener));
  server.take_over(succession);
  run(server, home);
}

void stop_when_unused() {
  net::post([] { net::spawn(running->stop_when_unused()); });
}

}  // namespace tenon::server
