#include "protocol/types/library_methods.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/library/admission.hpp"
#include "daemon/library/document.hpp"
#include "daemon/library/files.hpp"
#include "daemon/library/history_tool.hpp"
#include "daemon/library/project.hpp"
#include "daemon/models/models.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/known_keys.hpp"
#include "daemon/server/later.hpp"
#include "daemon/server/upkeep_methods.hpp"
#include "daemon/session/options.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"
#include "storage/recency.hpp"
#include "storage/search.hpp"
#include "storage/stars.hpp"
#include "storage/words.hpp"
#include "tools/toolbox.hpp"

namespace tenon::server {
namespace {

using method::ExportFormat;

constexpr int most_hits = 500;
constexpr std::size_t longest_title = 200;

std::string as_title(std::string_view text) { return summary(storage::on_one_line(text), longest_title); }

void search(const Parts& parts, Peer& /*peer*/, const method::Search& params, const Reply& reply) {
  if (params.limit < 1 || params.limit > most_hits) throw BadInput(fmt::format("limit must be 1 to {}", most_hits));
  if (params.sessionId) parts.sessions.row(*params.sessionId);
  storage::SearchScope scope{.session = params.sessionId.value_or(""), .limit = static_cast<std::size_t>(params.limit)};
  if (params.cwd) {
    scope.takes_folder = [project = library::project_of(real_folder(*params.cwd))](const std::string& cwd) {
      return library::project_of(cwd) == project;
    };
  }
  answer_later(reply, [store = parts.home.store(), query = params.query, scope](const std::stop_token& stop) {
    return net::offload([=] { return to_json(method::Search::Result{storage::search(store, query, scope, stop)}); });
  });
}

void rename(const Parts& parts, const session::Origin& origin, session::Session& session, const std::string& text) {
  learn_keys(parts, origin, session);
  std::string title = as_title(session.secrets.hidden(text));
  if (title.empty()) throw BadInput("a title needs some text");
  session.set_title(std::move(title));
}

void set_title(const Parts& parts, Peer& peer, const method::SetTitle& params, const Reply& reply) {
  rename(parts, *peer.origin, *parts.sessions.get(params.sessionId), params.title);
  reply.ok();
}

method::Starred star(const Parts& parts, const method::SetStar& params) {
  const std::string id = parts.sessions.row(params.sessionId).id;
  method::Starred starred{storage::set_star(parts.store, id, params.messageId, params.starred), params.starred};
  if (const auto live = parts.sessions.live().find(id); live != parts.sessions.live().end()) {
    live->second->audience.tell(event::extension(starred));
  }
  return starred;
}

void set_star(const Parts& parts, Peer& /*peer*/, const method::SetStar& params, const Reply& reply) {
  reply.ok(to_json(star(parts, params)));
}

void list_stars(const Parts& parts, Peer& /*peer*/, const method::ListStars& params, const Reply& reply) {
  if (params.sessionId) parts.sessions.row(*params.sessionId);
  reply.ok(to_json(method::ListStars::Result{storage::stars(parts.store, params.sessionId.value_or(""))}));
}

// Blocks.
json::value exported(const fs::path& store, const method::Export& params) {
  const bool is_json = params.format == ExportFormat::json;
  const auto write = params.format == ExportFormat::html ? library::to_html : library::to_markdown;
  const library::Archive archive =
      library::read_archive(store, params.sessionId, is_json ? library::Branches::all : library::Branches::current);
  std::string text = (is_json ? library::archive_to_json : write)(archive);
  if (!params.path) return to_json(method::Export::Result{std::move(text), archive.losses});
  library::make_file(*params.path, [&](const fs::path& /*draft*/, int fd) {
    if (!write_all(fd, text)) throw_errno("cannot write " + *params.path);
  });
  return to_json(method::Export::Result{std::nullopt, archive.losses});
}

void export_session(const Parts& parts, Peer& /*peer*/, const method::Export& params, const Reply& reply) {
  answer_later(reply, [store = parts.home.store(), params](const std::stop_token&) {
    return net::offload([=] { return exported(store, params); });
  });
}

struct Import {
  std::string path;
  std::string cwd;
  std::vector<Setting> settings;
  session::Secrets secrets;

  // Blocks.
  library::Archive read() const {
    try {
      std::optional<std::string> text = read_file(path, method::Import::largest);
      if (!text) throw Error("there is no such file");
      library::Archive archive = library::archive_from_json(*std::exchange(text, std::nullopt));
      archive.records = library::admitted(std::move(archive.records), settings);
      for (library::Record& record : archive.records) record.entry = secrets.hidden(std::move(record.entry));
      archive.title = as_title(secrets.hidden(archive.title));
      return archive;
    } catch (const Error& error) {
      throw Error(fmt::format("{} was not imported: {}", path, error.what()));
    }
  }

  // A little at a time, between the work of other sessions. Until it has its title, a session is in no list.
  net::Task<json::value> run(const Parts& parts) const {
    using namespace std::chrono_literals;
    storage::Store& store = parts.store;
    const library::Archive archive = co_await net::offload([this] { return read(); });
    storage::SessionRow row{.id = random_id(), .cwd = cwd, .outcome = "idle", .updated = storage::newest_time(store)};
    store.save(row);
    try {
      for (auto next = archive.records.begin(); next != archive.records.end();) {
        const auto pause_at = std::chrono::steady_clock::now() + 4ms;
        store.database().transaction([&] {
          for (; next != archive.records.end() && std::chrono::steady_clock::now() < pause_at; ++next) {
            store.copy(row.id, next->seq, next->entry, next->time);
          }
        });
        co_await net::sleep(1ms, {});
      }
      row.title = archive.title.empty() ? "(imported)" : archive.title;
      store.database().transaction([&] {
        for (const library::Record& record : archive.records) {
          if (record.starred) store.database().run("INSERT INTO stars VALUES (?, ?)", row.id, record.seq);
        }
        store.save(row);
      });
    } catch (const Error&) {
      store.remove(row.id);
      throw;
    }
    parts.sessions.on_imported(row);
    co_return to_json(method::Import::Result{row.id});
  }
};

void import_session(const Parts& parts, Peer& peer, const method::Import& params, const Reply& reply) {
  if (!fs::path(params.path).is_absolute()) throw BadInput("path must be absolute");
  const fs::path cwd = existing_folder(params.cwd);
  answer_later(reply, [&parts, params, cwd, origin = peer.origin](std::stop_token /*stop*/) -> net::Task<json::value> {
    const config::Config config = co_await net::offload([&] { return config::load(parts.home, cwd); });
    Import job{params.path, cwd, session::first_settings({}, parts.models, config, origin->environment)};
    job.secrets.add(parts.models.keys().known(config, origin->environment));
    co_return co_await job.run(parts);
  });
}

}  // namespace

void add_library_methods(Router& router, const Parts& parts) {
  router.bind(parts, search);
  router.bind(parts, set_title);
  router.bind(parts, set_star);
  router.bind(parts, list_stars);
  router.bind(parts, export_session);
  router.bind(parts, import_session);
  add_upkeep_methods(router, parts);
  agent::add_command(
      {"rename", "Give this session a title", "TITLE", [&parts](agent::Invocation call) -> net::Task<std::string> {
         rename(parts, *call.origin, *call.session, call.argument);
         co_return "Renamed.";
       }});
  agent::add_command(
      {"star", "Mark the last reply, or another", "[ID]", [&parts](agent::Invocation call) -> net::Task<std::string> {
         star(parts, {call.session->id(), call.argument.empty() ? std::nullopt : std::optional(call.argument)});
         co_return "Starred. `tenon stars` lists the marked replies.";
       }});
  tools::add_tool(tools::make_tool<library::HistoryTool>(), "searchsessions sessionsearch");
}

}  // namespace tenon::server
