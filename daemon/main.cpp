#include <csignal>
#include <cstdlib>
#include <thread>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "daemon/fetch/html/markdown.hpp"
#include "daemon/server/instance.hpp"
#include "daemon/server/server.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/methods.hpp"
#include "protocol/types/version.hpp"
#include "tools/shell/runner.hpp"

namespace {

using namespace tenon;

constexpr std::string_view usage = R"(tenond is tenon's daemon. `tenon` starts it when it is needed.

  tenond            serve on the socket, in the foreground
  tenond --service  the same, but if a daemon runs, wait to take its place
  tenond --stdio    also speak ACP on standard input and output, or relay them if a daemon runs
  tenond --version
)";

// The client that started us reads our standard error to its end, to learn that we are ready or why not.
void send_errors_to_log(const Home& home) {
  Fd target(::open(home.log_file().c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!target) target = Fd(::open("/dev/null", O_WRONLY | O_CLOEXEC));
  ::dup2(target.get(), STDERR_FILENO);
}

// Abandoned work may still run on workers, so static objects must not be destroyed.
[[noreturn]] void leave() { std::quick_exit(0); }

int run(std::string_view option, std::string_view argument) {
  const Home home(current_environment());
  const std::string hello =
      option == "--stdio" ? rpc::notification(method::Hello::name, to_json(method::Hello::of_this_process())) : "";

  // Nothing of whoever started the daemon may reach another client's session.
  ::clearenv();
  ::umask(077);
  if (::chdir("/") != 0) throw_errno("cannot change to /");
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  std::ignore = std::signal(SIGXFSZ, SIG_IGN);

  if (option == "--take-over") {
    server::succeed(home, Fd(std::stoi(std::string(argument))));
    leave();
  }
  Fd lock = server::become_the_daemon(home, option == "--service");
  if (!lock) {
    if (option == "--stdio") return rpc::relay_stdio(rpc::connect_local(home.socket()), hello) ? 0 : 1;
    if (option == "--on-demand") return 0;
    throw Error("a daemon is already running; `tenon daemon stop` stops it");
  }
  std::error_code ignored;
  fs::create_directories(home.logs, ignored);

  using enum server::Lifetime;
  const auto lifetime = option == "--stdio" ? with_stdio : option == "--on-demand" ? until_idle : until_stopped;
  server::serve(home, std::move(lock), lifetime, [&] {
    if (option == "--on-demand") send_errors_to_log(home);
    if (option != "--stdio") return;
    std::thread([socket = rpc::connect_local(home.socket()), hello] {
      rpc::relay_stdio(socket, hello);
      server::stop_when_unused();
    }).detach();
  });
  leave();
}

}  // namespace

int main(int argc, char** argv) try {
  const std::string_view option = argc > 1 ? argv[1] : "";
  if (option == "--runner") return tools::runner_main(argc > 2 ? argv[2] : "");
  if (option == "--markdown") return fetch::markdown_main();
  if (argc <= 2 && (option.empty() || option == "--service" || option == "--stdio" || option == "--on-demand"))
    return run(option, "");
  if (argc == 3 && option == "--take-over") return run(option, argv[2]);
  if (option == "--version") return write_all(STDOUT_FILENO, fmt::format("tenond {}\n", version())) ? 0 : 1;
  const bool asked = option == "--help" || option == "-h";
  return write_all(asked ? STDOUT_FILENO : STDERR_FILENO, usage) && asked ? 0 : 2;
} catch (const std::exception& error) {
  std::ignore = write_all(STDERR_FILENO, std::string("tenond: ") + error.what() + "\n");
  return 1;
}
