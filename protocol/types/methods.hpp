// The methods that clients call. A struct is a method's parameters, with members named as on the wire.
// Where the result's shape depends on the ACP version it is plain JSON, made by protocol/rpc/acp.hpp.
#pragma once

#include "protocol/types/codec.hpp"
#include "protocol/types/environment.hpp"

namespace tenon::method {

// ACP's place for extensions: `"_meta": {"tenon": {...}}`.
template <class Ours>
struct Meta {
  std::optional<Ours> tenon;
  BOOST_DESCRIBE_CLASS(Meta, (), (tenon), (), ())
};

template <class Ours>
Ours ours(const std::optional<Meta<Ours>>& meta) {
  return meta && meta->tenon ? *meta->tenon : Ours{};
}

struct Initialize {
  static constexpr std::string_view name = "initialize";
  std::optional<int> protocolVersion;
  json::value info;
  json::value capabilities;        // v2.
  json::value clientCapabilities;  // v1.
};
BOOST_DESCRIBE_STRUCT(Initialize, (), (protocolVersion, info, capabilities, clientCapabilities))

// A notification, sent first: what this connection's sessions run with. Without it they get a bare `PATH` and no keys.
struct Hello {
  static constexpr std::string_view name = "_tenon/hello";
  Environment env;
  Environment envBase64;  // Values that are not UTF-8.
  unsigned umask = 022;
  std::optional<std::string> version;  // The client's.
  std::optional<std::string> daemon;   // The program to hand over to, if that version is the newer.

  static Hello of(const Environment& environment, unsigned umask);
  static Hello of_this_process();
  Environment environment() const;
};
BOOST_DESCRIBE_STRUCT(Hello, (), (env, envBase64, umask, version, daemon))

struct NewSession {
  static constexpr std::string_view name = "session/new";
  using Settings = std::map<std::string, std::string>;  // By option id.
  std::string cwd;
  std::optional<Meta<Settings>> _meta;
};
BOOST_DESCRIBE_STRUCT(NewSession, (), (cwd, _meta))

struct ReplayFrom {
  std::string type;  // "start" or "_tenon/seq".
  std::int64_t seq = 0;
};
BOOST_DESCRIBE_STRUCT(ReplayFrom, (), (type, seq))

struct ResumeSession {
  static constexpr std::string_view name = "session/resume";
  std::string sessionId;
  std::optional<std::string> cwd;
  std::optional<ReplayFrom> replayFrom;
};
BOOST_DESCRIBE_STRUCT(ResumeSession, (), (sessionId, cwd, replayFrom))

struct LoadSession {
  static constexpr std::string_view name = "session/load";
  std::string sessionId;
  std::optional<std::string> cwd;
};
BOOST_DESCRIBE_STRUCT(LoadSession, (), (sessionId, cwd))

struct SessionStatus {
  std::string state;         // running, needs_you, done, failed or idle.
  std::int64_t seconds = 0;  // That its last turn took, or has taken so far.
  std::string lastLine;      // What it last said or did.
  std::size_t clients = 0;   // That are attached now.
};
BOOST_DESCRIBE_STRUCT(SessionStatus, (), (state, seconds, lastLine, clients))

struct SessionInfo {
  std::string sessionId;
  std::string cwd;
  std::optional<std::string> title;  // Absent until the first prompt.
  std::string updatedAt;
  std::optional<Meta<SessionStatus>> _meta;
};
BOOST_DESCRIBE_STRUCT(SessionInfo, (), (sessionId, cwd, title, updatedAt, _meta))

struct ListSessions {
  static constexpr std::string_view name = "session/list";
  std::optional<std::string> cwd;
  std::optional<std::string> cursor;

  struct Result {
    std::vector<SessionInfo> sessions;  // Newest first.
    std::optional<std::string> nextCursor;
  };
};
BOOST_DESCRIBE_STRUCT(ListSessions, (), (cwd, cursor))
BOOST_DESCRIBE_STRUCT(ListSessions::Result, (), (sessions, nextCursor))

struct PromptOptions {
  bool unattended = false;        // Nobody can answer, so approvals are refused at once.
  json::value outputSchema;       // A JSON Schema that the turn's last reply must fit.
  NewSession::Settings settings;  // They take effect when this prompt's turn starts, and stay.
  bool steer = false;             // It enters a running turn after the current call, and does not wait for its end.
  bool background = false;        // If it has to wait, the request is answered as soon as it is in the queue.
  std::optional<std::string> replaces;  // A message to branch off before. With an empty prompt, that is sent again.
  bool restoreFiles = false;            // Also takes back what the turns that are left behind have changed.
};
BOOST_DESCRIBE_STRUCT(PromptOptions, (),
                      (unattended, outputSchema, settings, steer, background, replaces, restoreFiles))

struct Prompt {
  static constexpr std::string_view name = "session/prompt";
  std::string sessionId;
  std::vector<json::value> prompt;  // ACP content blocks.
  std::optional<std::string> idempotencyKey;
  std::optional<Meta<PromptOptions>> _meta;
};
BOOST_DESCRIBE_STRUCT(Prompt, (), (sessionId, prompt, idempotencyKey, _meta))

// A notification that a prompt is being typed, so that the connection to the model can be opened meanwhile.
struct Typing {
  static constexpr std::string_view name = "_tenon/typing";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(Typing, (), (sessionId))

struct Cancel {
  static constexpr std::string_view name = "session/cancel";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(Cancel, (), (sessionId))

struct CloseSession {
  static constexpr std::string_view name = "session/close";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(CloseSession, (), (sessionId))

struct DeleteSession {
  static constexpr std::string_view name = "session/delete";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(DeleteSession, (), (sessionId))

struct SetOption {
  static constexpr std::string_view name = "session/set_config_option";
  std::string sessionId;
  std::string configId;
  std::string value;
};
BOOST_DESCRIBE_STRUCT(SetOption, (), (sessionId, configId, value))

struct SetMode {
  static constexpr std::string_view name = "session/set_mode";
  std::string sessionId;
  std::string modeId;
};
BOOST_DESCRIBE_STRUCT(SetMode, (), (sessionId, modeId))

struct CancelRequest {
  static constexpr std::string_view name = "$/cancel_request";
  json::value requestId;
};
BOOST_DESCRIBE_STRUCT(CancelRequest, (), (requestId))

// Says which daemon runs. It needs no `initialize`, and never changes, so that any release can ask any other.
struct DaemonStatus {
  static constexpr std::string_view name = "_tenon/daemon/status";
  struct Result {
    int pid = 0;
    std::string version;
    std::string socket;
    int running = 0;  // Sessions with a turn under way.
  };
};
BOOST_DESCRIBE_STRUCT(DaemonStatus, (), ())
BOOST_DESCRIBE_STRUCT(DaemonStatus::Result, (), (pid, version, socket, running))

// Interrupts all turns and stops the daemon. The connection ends when that has exited. It needs no `initialize`, and
// never changes, so that any release can stop any other.
struct StopDaemon {
  static constexpr std::string_view name = "_tenon/daemon/stop";
};
BOOST_DESCRIBE_STRUCT(StopDaemon, (), ())

struct Check {
  std::string name;
  bool ok = false;
  std::string detail;
};
BOOST_DESCRIBE_STRUCT(Check, (), (name, ok, detail))

// Checks the set-up for a folder, as `tenon doctor` does.
struct Doctor {
  static constexpr std::string_view name = "_tenon/doctor";
  std::string cwd;
  struct Result {
    std::vector<Check> checks;
  };
};
BOOST_DESCRIBE_STRUCT(Doctor, (), (cwd))
BOOST_DESCRIBE_STRUCT(Doctor::Result, (), (checks))

}  // namespace tenon::method
