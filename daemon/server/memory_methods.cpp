#include "daemon/library/memory_tool.hpp"
#include "daemon/library/notes.hpp"
#include "daemon/library/project.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/parts.hpp"
#include "storage/memory.hpp"
#include "tools/toolbox.hpp"

namespace tenon::server {
namespace {

std::string project_at(const Parts& parts, const std::string& cwd) {
  return library::memory_project(parts.store.database(), real_folder(cwd));
}

storage::Memory memory_at(const Parts& parts, const std::string& cwd) {
  return {parts.store.database(), project_at(parts, cwd)};
}

void list_notes(const Parts& parts, Peer& /*peer*/, const method::ListMemory& params, const Reply& reply) {
  const method::ListMemory::Result all{project_at(parts, params.cwd), memory_at(parts, params.cwd).notes()};
  if (!params.query) return reply.ok(to_json(all));
  answer_later(reply, [all, query = *params.query, regex = params.regex](const std::stop_token&) {
    return net::offload(
        [=] { return to_json(method::ListMemory::Result{all.project, library::matching(all.notes, query, regex)}); });
  });
}

void add_note(const Parts& parts, Peer& peer, const method::AddMemory& params, const Reply& reply) {
  library::refuse_keys(known_keys(parts, *peer.origin, params.cwd), params.text);
  reply.ok(to_json(method::AddMemory::Result{memory_at(parts, params.cwd).add(params.text, params.user)}));
}

void edit_note(const Parts& parts, Peer& peer, const method::EditMemory& params, const Reply& reply) {
  library::refuse_keys(known_keys(parts, *peer.origin, params.cwd), params.text);
  memory_at(parts, params.cwd).edit(params.id, params.text);
  reply.ok();
}

void forget(const Parts& parts, Peer& /*peer*/, const method::DeleteMemory& params, const Reply& reply) {
  memory_at(parts, params.cwd).remove(params.id);
  reply.ok();
}

}  // namespace

void add_memory_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_notes);
  router.bind(parts, add_note);
  router.bind(parts, edit_note);
  router.bind(parts, forget);
  tools::add_tool(tools::make_tool<library::MemoryTool>());
}

}  // namespace tenon::server
