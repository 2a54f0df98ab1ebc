#include "tests/support/harness/sandbox.hpp"

#include <csignal>

#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <sys/socket.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {

ScriptedModel::ScriptedModel(Script script)
    : ModelServer(std::move(script), [](const std::string& why) { ADD_FAILURE() << "The model rejects: " << why; }) {}

Vendor vendor_of(Format format) {
  switch (format) {
    case Format::anthropic: return {"anthropic/claude-sonnet-5-6", "ANTHROPIC", ""};
    case Format::chat: return {"deepseek/deepseek-v4-pro", "DEEPSEEK", ""};
    case Format::responses: return {"openai/gpt-6.2-sol", "OPENAI", "/v1"};
    default: return {"google/gemini-4-neon", "GEMINI", "/v1beta"};
  }
}

void point_at(Shell& shell, const ModelServer& model, Format format, std::string_view key) {
  const Vendor vendor = vendor_of(format);
  shell.env[vendor.prefix + "_BASE_URL"] = model.url() + vendor.path;
  shell.env[vendor.prefix + "_API_KEY"] = key;
}

Sandbox::Sandbox() {
  const std::string reports = "log_path=" + (user_ / "sanitizer").string();
  shell.cwd = project.path();
  shell.env = {{"PATH", variable(current_environment(), "PATH")},
               {"LANG", "C.UTF-8"},
               {"HOME", user_.path()},
               {"TENON_HOME", home.path()},
               {"HTTP_PROXY", nowhere_.url()},
               {"HTTPS_PROXY", nowhere_.url()},
               {"TENON_LOCAL_PORTS", std::to_string(nowhere_.number)},
               {"TENON_LSP", "off"},  // Whichever servers this machine has.
               {"ASAN_OPTIONS", reports},
               {"UBSAN_OPTIONS", reports},
               {"TSAN_OPTIONS", reports}};
}

Sandbox::Sandbox(const ModelServer& model, std::string_view mode, Format format) : Sandbox() {
  point_at(shell, model, format);
  configure({{"model", vendor_of(format).model}, {"mode", mode}});
}

Sandbox::~Sandbox() {
  try {
    if (daemon_pid() != 0) stop_daemon();
  } catch (const std::exception& error) {
    ADD_FAILURE() << "The daemon did not stop: " << error.what();
    kill_daemon();
  }
  for (const auto& entry : fs::directory_iterator(user_.path())) {
    if (entry.path().stem() == "sanitizer") ADD_FAILURE() << user_.read(entry.path());
  }
  const auto log = [this] { return read_file(home / "logs/tenond.log", std::size_t{1} << 30).value_or(""); };
  if (is_sanitized && log().find("Sanitizer") != npos) ADD_FAILURE() << log();  // The daemon's reports go there.
  if (testing::Test::HasFailure() || std::uncaught_exceptions() > 0) {
    std::cout << "The daemon's log ends:\n" << tail(log(), 3000) << '\n';
  }
}

void Sandbox::configure(const json::object& settings) {
  for (const auto& setting : settings) config_[setting.key()] = setting.value();
  home.write("config.json", serialize(config_));
}

std::unique_ptr<Process> Sandbox::start(std::vector<std::string> command, const Shell* from) const {
  command[0] = fs::path(TENON_BIN_DIR) / command[0];
  return std::make_unique<Process>(command, from != nullptr ? *from : shell);
}

Outcome Sandbox::tenon(std::vector<std::string> arguments, const Shell* from) const {
  arguments.insert(arguments.begin(), "tenon");
  const auto process = start(std::move(arguments), from);
  process->close_input();
  return process->finish();
}

json::value Sandbox::tenon_json(std::vector<std::string> arguments) const {
  const Outcome outcome = tenon(std::move(arguments));
  EXPECT_THAT(outcome, ExitsWith(0));
  return json::parse(outcome.out);
}

Peer Sandbox::dial() const {
  if (daemon_pid() == 0) {
    EXPECT_THAT(tenon({"daemon", "start"}), ExitsWith(0));
  }
  return Peer(socket());
}

Client Sandbox::connect(int version, const Shell* from) const {
  const Shell& user = from != nullptr ? *from : shell;
  Peer peer = dial();
  peer.notify("_tenon/hello", {{"env", json::value_from(user.env)}, {"umask", user.umask}});
  return {std::move(peer), version, user.cwd};
}

Client Sandbox::attach(const std::string& session, int version) const {
  Client client = connect(version);
  client.attach(session);
  return client;
}

// The kernel is asked, so that this works on a daemon that no longer answers.
pid_t Sandbox::daemon_pid() const {
  const Fd connection = connect_to(socket());
  ucred listener{};
  socklen_t size = sizeof listener;
  return connection && ::getsockopt(connection.get(), SOL_SOCKET, SO_PEERCRED, &listener, &size) == 0 ? listener.pid
                                                                                                      : 0;
}

void Sandbox::kill_daemon() const {
  const pid_t pid = daemon_pid();
  ASSERT_NE(pid, 0) << "There is no daemon to kill";
  const Fd ended = watch_process(pid);
  ::kill(pid, SIGKILL);
  wait_readable({ended.get()}, "the killed daemon to end");
  // A child that it was just starting holds its descriptors a moment longer.
  if (const Fd connection = connect_to(socket())) wait_readable({connection.get()}, "its socket to close");
}

void Sandbox::stop_daemon() const {
  const Outcome outcome = tenon({"daemon", "stop"});
  if (outcome.status != 0 || daemon_pid() != 0) throw Error("`tenon daemon stop` failed: " + outcome.err);
}

}  // namespace tenon::test
