#include <thread>

#include <unistd.h>

#include "clients/cli/browser.hpp"
#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/web_methods.hpp"

namespace tenon::cli {
namespace {

using namespace std::chrono_literals;

// A browser keeps its permissions and the page's settings by port, so the same one is tried first.
constexpr int usual_port = 7436;

// Returns when the listener has gone with its daemon.
void wait_while_served(Client& client) {
  do {
    while (const auto message = client.next()) {
      if (message->method == method::DaemonUpgraded::name) return;
    }
  } while (client.receive());
}

method::ServeWeb::Result listen(Client& client, method::ServeWeb request, bool may_move) try {
  return client.call(request);
} catch (const rpc::RpcError&) {
  if (!may_move) throw;
  request.port = 0;
  return client.call(request);
}

int serve_web(const Home& home, const Given& given) {
  const std::optional<int> port = given.number("--port", 0, 65'535);
  method::ServeWeb request{fs::current_path(), static_cast<std::uint16_t>(port.value_or(usual_port))};
  for (;;) {
    Client client = Client::open(home);
    const auto served = listen(client, request, !port && !request.token);
    if (!request.token) {
      print(served.url + '\n');
      print_error("Open this address in a browser, and keep it to yourself. Ctrl-C closes it; sessions run on.\n");
      if (!given.has("--no-open")) show_page(served.url, given.has("--app"));
    }
    request.port = served.port;
    request.token = served.token;
    wait_while_served(client);

    // A daemon that crashed has left its socket behind. One that was stopped stays stopped.
    if (!fs::exists(home.socket())) print_error("The daemon was stopped. `tenon daemon start` brings the page back.\n");
    do std::this_thread::sleep_for(100ms);
    while (!fs::exists(home.socket()));
  }
}

}  // namespace

Commands web_commands() {
  return {{"web",
           "Open tenon in a browser",
           serve_web,
           {{"--app", "Open it in a window of its own"},
            {"--port", "The port on 127.0.0.1; 0 for any. By default 7436, if it is free", "PORT"},
            {"--no-open", "Only print the address"}}}};
}

}  // namespace tenon::cli
