#include "protocol/types/context_methods.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/agent/gate.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/context/completion.hpp"
#include "daemon/context/editors.hpp"
#include "daemon/context/mentions.hpp"
#include "daemon/context/pins.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/server/worker.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::server {
namespace {

constexpr std::size_t max_query = 200;
constexpr std::size_t max_buffer = 8 << 20;
constexpr std::chrono::seconds time_to_answer{10};

std::string home_of(const session::Origin& origin) { return variable(origin.environment, "HOME"); }

void complete(const Parts& /*parts*/, Peer& peer, const method::CompleteFiles& params, const Reply& reply) {
  static context::Completion& completion = *new context::Completion;  // Workers may use it while the daemon exits.
  if (params.query.size() > max_query) throw BadInput(fmt::format("query: expected at most {} bytes", max_query));
  const tools::Workspace::Options options{.root = existing_folder(params.cwd),
                                          .home = home_of(*peer.origin),
                                          .config_home = variable(peer.origin->environment, "XDG_CONFIG_HOME")};
  answer_from_worker(reply, [params, options] {
    std::string query = params.query;
    std::erase(query, '"');
    if (const std::string root = options.root / ""; query.starts_with(root)) query.erase(0, root.size());
    method::CompleteFiles::Result result;
    for (const std::string& path :
         completion.complete(tools::Workspace(options), query, std::clamp(params.limit, 1, 200)))
      result.matches.push_back({path, context::mention_of(path)});
    return to_json(result);
  });
}

void answer_with_pins(const session::Session& session, const Reply& reply) {
  reply.ok(to_json(method::Pins{context::pins_of(session.state())}));
}

void list_pins(const Parts& parts, Peer& /*peer*/, const method::ListPins& params, const Reply& reply) {
  answer_with_pins(*parts.sessions.get(params.sessionId), reply);
}

void pin(const Parts& parts, Peer& peer, const method::Pin& params, const Reply& reply) {
  const auto session = parts.sessions.get(params.sessionId);
  context::pin(*session, params.path, home_of(*peer.origin));
  answer_with_pins(*session, reply);
}

void unpin(const Parts& parts, Peer& peer, const method::Unpin& params, const Reply& reply) {
  const auto session = parts.sessions.get(params.sessionId);
  context::unpin(*session, params.path, home_of(*peer.origin));
  answer_with_pins(*session, reply);
}

// Mentions, as completion writes them, or else one plain path.
std::vector<std::string> paths_in(const std::string& argument) {
  std::vector<std::string> paths;
  if (argument.starts_with('@')) {
    for (const context::Readings& each : context::mentions_in(argument)) paths.push_back(each.front().path);
  }
  if (paths.empty() && !argument.empty()) paths.push_back(argument);
  return paths;
}

std::string pin_lines(const session::Session& session) {
  std::string text;
  for (const std::string& path : context::pins_of(session.state())) text += fmt::format("- `{}`\n", summary(path, 300));
  return text.empty() ? "No file is pinned." : "Pinned:\n\n" + text;
}

net::Task<std::string> pin_command(const Parts& parts, agent::Invocation call) {
  session::Session& session = *call.session;
  const config::Config config = co_await config_or_defaults_of(parts.home, session, call.origin->environment);
  const agent::Gate gate(session, parts.home, config, true);
  const tools::Workspace workspace({session.cwd(), home_of(*call.origin)});
  for (const std::string& path : paths_in(call.argument)) {
    if (!co_await net::offload([&] { return gate.may_read(workspace.resolve(path)); }))
      throw BadInput(
          fmt::format("permission rules keep {} from the model; `tenon permissions` shows them", summary(path, 200)));
    context::pin(session, path, workspace.options().home);
  }
  co_return pin_lines(session);
}

net::Task<std::string> unpin_command(agent::Invocation call) {
  if (call.argument.empty()) context::unpin(*call.session, std::nullopt, {});
  for (const std::string& path : paths_in(call.argument)) context::unpin(*call.session, path, home_of(*call.origin));
  co_return pin_lines(*call.session);
}

context::Editors::Client as_editor(Peer& peer) {
  const std::weak_ptr<Peer> weak = peer.weak_from_this();
  const auto attends = [&peer](const std::string& session) { return std::ranges::count(peer.attached(), session) > 0; };
  const auto tell_changed = [weak](std::vector<std::string> paths) {
    net::post([weak, changed = method::ReloadFiles{std::move(paths)}] {
      if (const auto editor = weak.lock()) editor->outlet.send(rpc::notification(changed.name, to_json(changed)));
    });
  };
  return {weak, attends, tell_changed};
}

// On a worker.
bool replace_buffer(const std::weak_ptr<Peer>& weak, const method::ReplaceBuffer& params) {
  const auto answer = std::make_shared<std::promise<std::optional<bool>>>();
  auto answered = answer->get_future();
  net::post([weak, answer, request = to_json(params)]() mutable {
    const auto editor = weak.lock();
    if (!editor) return answer->set_value(false);
    editor->request(
        method::ReplaceBuffer::name, std::move(request.as_object()), [answer](const rpc::Message* response) {
          const bool has_result = response != nullptr && !response->error;
          answer->set_value(has_result ? std::optional(Peek(response->body)["applied"].is_true()) : std::nullopt);
        });
  });
  if (answered.wait_for(time_to_answer) == std::future_status::ready) {
    if (const std::optional<bool> applied = answered.get()) return *applied;
  }
  throw Error(
      fmt::format("{} has unsaved changes in the user's editor, which did not say that it took this change. "
                  "Ask the user to save it, then read it again.",
                  params.path));
}

void report_view(const Parts& parts, Peer& peer, const method::EditorView& params, const Reply& reply) {
  parts.context.editors->show(as_editor(peer), params);
  reply.ok();
}

void diagnostics(const Parts& parts, Peer& peer, const method::EditorDiagnostics& params, const Reply& reply) {
  parts.context.editors->diagnose(as_editor(peer), params);
  reply.ok();
}

void buffer(const Parts& /*parts*/, Peer& peer, const method::EditorBuffer& params, const Reply& reply) {
  const fs::path file = context::real_file(params.path);
  const std::weak_ptr<Peer> weak = peer.weak_from_this();
  const auto replace = [weak, path = params.path](const std::string& old_text, const std::string& new_text) {
    return replace_buffer(weak, {path, old_text, new_text});
  };
  if (params.unsaved) {
    tools::buffers().put(
        file, {weak, params.text && params.text->size() <= max_buffer ? params.text : std::nullopt, replace});
  } else {
    tools::buffers().drop(file, weak);
  }
  reply.ok();
}

void saved(const Parts& parts, Peer& peer, const method::EditorSaved& params, const Reply& reply) {
  const fs::path file = context::real_file(params.path);
  tools::buffers().drop(file, peer.weak_from_this());
  parts.context.editors->saved(&peer, file);
  parts.checkpoints.user_saved(file);
  reply.ok();
}

}  // namespace

void add_context_methods(Router& router, const Parts& parts) {
  router.bind(parts, complete);
  router.bind(parts, list_pins);
  router.bind(parts, pin);
  router.bind(parts, unpin);
  router.bind(parts, report_view);
  router.bind(parts, diagnostics);
  router.bind(parts, buffer);
  router.bind(parts, saved);
  agent::add_command({"pin", "Keep a file before the model, or list those that are", "[FILE]",
                      [&parts](agent::Invocation call) { return pin_command(parts, std::move(call)); }});
  agent::add_command({"unpin", "Stop keeping a file, or all, before the model", "[FILE]", unpin_command});
}

}  // namespace tenon::server
