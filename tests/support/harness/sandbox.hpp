// Runs the real programs in a home and a project of their own, with nothing from the environment of the tests.
#pragma once

#include <gmock/gmock.h>

#include "tests/support/basics/scratch.hpp"
#include "tests/support/harness/client.hpp"
#include "tests/support/model/model_server.hpp"

namespace tenon::test {

// A request that it rejects fails the test.
class ScriptedModel : public ModelServer {
 public:
  explicit ScriptedModel(Script script);
  ScriptedModel(std::initializer_list<Reply> replies) : ScriptedModel(in_order(replies)) {}
};

// The provider through which tests reach a format.
struct Vendor {
  std::string model;   // As "provider/id".
  std::string prefix;  // Of its variables.
  std::string path;    // Of its base URL.
};
Vendor vendor_of(Format format);

inline constexpr std::string_view made_up_key = "made-up-key-0123456789";

// Gives `shell` the address and a key of `model`.
void point_at(Shell& shell, const ModelServer& model, Format format = Format::anthropic,
              std::string_view key = made_up_key);

class Sandbox {
 public:
  Sandbox();  // With no model.
  explicit Sandbox(const ModelServer& model, std::string_view mode = "ask", Format format = Format::anthropic);
  ~Sandbox();  // Stops the daemon.

  // Adds to config.json.
  void configure(const json::object& settings);

  // Starts `tenon` or `tenond`, as the first word says.
  std::unique_ptr<Process> start(std::vector<std::string> command, const Shell* from = nullptr) const;

  // Runs `tenon` to its end, with empty input.
  Outcome tenon(std::vector<std::string> arguments, const Shell* from = nullptr) const;
  json::value tenon_json(std::vector<std::string> arguments) const;

  // These start the daemon if none runs. The first sends nothing, and the second has said hello and shaken hands.
  Peer dial() const;
  Client connect(int version = 2, const Shell* from = nullptr) const;
  Client attach(const std::string& session, int version = 2) const;

  pid_t daemon_pid() const;  // 0 if none runs.
  void kill_daemon() const;  // With SIGKILL, and waits until it has gone.
  void stop_daemon() const;

  fs::path socket() const { return home / "run/tenond.sock"; }

  Scratch home;  // TENON_HOME.
  Scratch project;
  Shell shell;

 private:
  Scratch user_;          // HOME.
  LoopbackPort nowhere_;  // The proxy and every local model server, so that no request leaves the test.
  json::object config_;
};

inline std::ostream& operator<<(std::ostream& out, const Outcome& outcome) {
  return out << "status " << outcome.status << "\nstdout: " << outcome.out << "\nstderr: " << outcome.err;
}

inline std::ostream& operator<<(std::ostream& out, const TurnEnded& end) { return out << end.stop << ' ' << end.error; }

MATCHER_P(ExitsWith, status, "") { return arg.status == status; }
MATCHER_P(Stops, reason, "") { return arg.stop == reason; }
inline auto EndsWell() { return Stops("end_turn"); }

}  // namespace tenon::test
