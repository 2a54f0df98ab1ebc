#include "daemon/server/upgrade.hpp"

#include <algorithm>
#include <thread>

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "daemon/agent/agent.hpp"
#include "daemon/gateway/gateway.hpp"
#include "daemon/log.hpp"
#include "daemon/mcp/servers.hpp"
#include "daemon/server/instance.hpp"
#include "daemon/server/prompt_methods.hpp"
#include "protocol/types/exec.hpp"
#include "protocol/types/session_methods.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"
#include "tools/shell/platform.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::server {
namespace {

using namespace std::chrono_literals;

method::Hello passed(const session::Origin& origin) { return method::Hello::of(origin.environment, origin.umask); }

std::shared_ptr<const session::Origin> origin_of(const method::Hello& hello) {
  return std::make_shared<session::Origin>(session::Origin{hello.environment(), hello.umask});
}

// It must really be that version, or the next hello would start this again. It holds the loop for a few milliseconds,
// so that the client which brought it is served by the new daemon from its first request.
void check_version(const std::string& program, const std::string& version) {
  tools::Runner runner;
  tools::Process process = runner.start({.arguments = {program, "--version"}, .folder = "/"});
  const auto deadline = tools::Clock::now() + 5s;
  while (!process.status() && !process.gone() && process.output.size() < 1'000 && process.wait(deadline)) continue;
  if (trim(process.output) != "tenond " + version) throw Error("it is not tenond " + summary(version, 40));
}

// Neither can be handed over.
bool has_work_aside(const session::Session& session) {
  return !session.runner().jobs().empty() || !session.family.errands.empty();
}

// Returns only by throwing.
void become(const std::string& program, const Home& home, const Succession& succession) {
  const Fd state(::memfd_create("succession", MFD_CLOEXEC));  // It holds keys, so it is in no file.
  if (!state || !write_all(state.get(), serialize(to_json(succession))) || ::lseek(state.get(), 0, SEEK_SET) != 0)
    throw_errno("cannot pass the daemon's state on");
  std::vector<int> kept{state.get(), succession.lock, succession.listener};
  for (const PassedConnection& connection : succession.connections) kept.push_back(connection.descriptor);

  replace_process({program, "--take-over", std::to_string(state.get())}, assignments(home.variables), kept);
}

// The runners of the daemon before are still children of this process.
void reap_inherited_children() {
  std::thread([inherited = tools::platform::descendants()] {
    for (const auto& child : inherited) ::waitpid(child.pid, nullptr, 0);
  }).detach();
}

void take_over_turn(const Parts& parts, const PassedTurn& turn) {
  const auto session = parts.sessions.take_over(turn.session);
  session::Prompt prompt = turn.prompt;
  for (const auto& [message, hello] : turn.origins) {
    const auto give = [origin = origin_of(hello)](session::Prompt& each) { each.origin = origin; };
    if (!session->prompts.reconnect(message, give)) give(prompt);
  }
  for (const Note& note : turn.news) session->inform(note);
  parts.agent.resume(session, std::move(prompt));
}

void take_over_connection(const Parts& parts, const PassedConnection& old, Connection& connection) {
  Peer& peer = connection.peer();
  peer.dialect = old.dialect;
  peer.began = old.began;
  peer.watches = old.watches;
  peer.origin = origin_of(old.origin);
  connection.feed(from_base64(old.unread));
  connection.send(from_base64(old.unsent));
  for (const session::QuestionId id : old.questions)  // They are asked again.
    connection.send(rpc::notification(method::CancelRequest::name, to_json(method::CancelRequest{id})));
  if (old.began)
    connection.send(
        rpc::notification(method::DaemonUpgraded::name, to_json(method::DaemonUpgraded{std::string(version())})));

  for (const std::string& id : old.sessions) {
    if (!parts.store.find(id)) continue;  // Another client has deleted it.
    const auto session = parts.sessions.get(id);
    session->audience.join(peer);
    peer.hold(session);
  }
  for (const auto& [request, open] : old.prompts) {
    const auto session = parts.sessions.get(open.session);
    const session::Sender sender = await_prompt(peer, Reply(peer, parse_json(request)), session, open.message);
    if (!session->prompts.reconnect(open.message, [&](session::Prompt& prompt) { prompt.sender = sender; }))
      session->prompts.follow(sender);
  }
}

}  // namespace

void Upgrade::offer(const std::string& version, const std::string& program) {
  if (!is_newer(version, program_.empty() ? tenon::version() : version_) || !program.starts_with('/')) return;
  if (!tried_.insert(version + program).second) return;
  version_ = version;
  if (std::exchange(program_, program).empty()) net::spawn(keep_trying());
}

net::Task<> Upgrade::keep_trying() {
  while (!program_.empty()) {
    co_await net::sleep(250ms, {});
    attempt();
  }
}

net::Task<> Upgrade::park(const session::Session& session) {
  const auto now = std::chrono::steady_clock::now;
  const auto has_jobs = [](const auto& each) { return has_work_aside(*each.second); };
  if (program_.empty() || gateway::Gateway::is_answering() || std::ranges::any_of(parts_.sessions.live(), has_jobs))
    co_return;
  if (now() > parks_until_ + 2min) parks_until_ = now() + 10s;  // So that one long command cannot slow every step.
  parked_.insert(&session);
  for (attempt(); !program_.empty() && now() < parks_until_ && !session.prompts.stop_token().stop_requested();
       attempt()) {
    co_await net::sleep(20ms, {});
  }
  parked_.erase(&session);
}

void Upgrade::attempt() {
  if (program_.empty() || !is_at_rest()) return;
  const std::string program = std::exchange(program_, "");
  try {
    const Succession state = succession();
    if (state.listener < 0) return;  // It is stopping.
    check_version(program, version_);
    log::info("handing over to {}", program);
    become(program, parts_.home, state);
  } catch (const std::exception& error) {
    log::warn("cannot hand over to {}: {}", program, error.what());
  }
}

bool Upgrade::is_at_rest() const {
  if (parts_.mcp.is_calling()) return false;  // One that is asking the user would be made again.
  if (gateway::Gateway::is_answering()) return false;
  const auto rests = [&](const auto& each) {
    const session::Session& session = *each.second;
    const auto& pace = session.prompts.running().pace;
    const bool awaits_user =
        session.audience.is_asked() && (!session.state().open_calls.empty() || (pace && pace->pause));
    const bool is_paused =
        (parked_.contains(&session) || awaits_user) && !session.prompts.stop_token().stop_requested();
    return (!session.prompts.busy() || is_paused) && !has_work_aside(session);
  };
  return std::ranges::all_of(parts_.sessions.live(), rests) && std::ranges::all_of(connections_, [](const auto& each) {
           return !each->is_writing() && each->peer().is_at_rest();
         });
}

Succession Upgrade::succession() const {
  Succession state = descriptors_();
  state.last_question = session::last_question;
  state.mcp_servers = parts_.mcp.from_clients;
  for (const auto& [id, origin] : parts_.sessions.origins) state.origins[id] = passed(*origin);
  for (const auto& [id, session] : parts_.sessions.live()) {
    if (session->origin) state.origins[id] = passed(*session->origin);
    if (!session->prompts.busy()) continue;
    PassedTurn& turn = state.turns.emplace_back(PassedTurn{id, session->prompts.running(), {}, session->news()});
    turn.origins[turn.prompt.message.id] = passed(*turn.prompt.origin);
    for (const session::Prompt& prompt : session->prompts.waiting()) {
      if (prompt.origin) turn.origins[prompt.message.id] = passed(*prompt.origin);
    }
  }
  for (const auto& connection : connections_) {
    const Peer& peer = connection->peer();
    state.connections.push_back({connection->descriptor(), to_base64(connection->unread()),
                                 to_base64(connection->unsent()), peer.dialect, peer.began, peer.watches,
                                 passed(*peer.origin), peer.attached(), peer.prompts, peer.open_questions()});
  }
  return state;
}

void take_over(const Parts& parts, const Succession& succession, const std::function<Connection&(int)>& connect) {
  reap_inherited_children();
  session::last_question = succession.last_question;
  parts.mcp.from_clients = succession.mcp_servers;
  for (const auto& [id, hello] : succession.origins) parts.sessions.origins[id] = origin_of(hello);
  for (const PassedTurn& turn : succession.turns) take_over_turn(parts, turn);
  for (const PassedConnection& old : succession.connections) take_over_connection(parts, old, connect(old.descriptor));
}

}  // namespace tenon::server
