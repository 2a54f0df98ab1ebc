// Going to another session, branch or message.
#include <algorithm>
#include <ctime>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "clients/cli/figures.hpp"
#include "clients/tui/menus/menus.hpp"
#include "protocol/types/library_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

using method::SessionInfo;

std::string age_of(const std::string& utc) {
  const std::time_t minutes = (std::time(nullptr) - cli::time_of(utc)) / 60;
  if (minutes < 60) return minutes < 1 ? "now" : fmt::format("{}m ago", minutes);
  return minutes < 24 * 60L ? fmt::format("{}h ago", minutes / 60) : fmt::format("{}d ago", minutes / 60 / 24);
}

Line state_mark(const std::string& state) {
  if (state == "running") return Line("running", {Ink::good});
  if (state == "needs_you") return Line("needs you", {Ink::warning, bold});
  return Line(state == "failed" ? "failed" : "", {Ink::bad});
}

void go_to(App& app, const std::string& id, const std::string& title, const std::string& cwd) {
  if (id == app.session.id) return;
  app.session.go_to(id, title, cwd);
  app.rewinding.reset();
}

// This folder's come first.
std::vector<Item> session_items(App& app, std::vector<SessionInfo> sessions) {
  std::erase_if(sessions, [](const SessionInfo& info) { return !info.title; });
  std::ranges::sort(sessions, std::greater(), [&](const SessionInfo& info) {
    return std::tuple(info.cwd == app.session.cwd, info.updatedAt, info.sessionId);
  });
  std::vector<Item> items;
  for (const SessionInfo& info : sessions) {
    const method::SessionStatus status = ours(info._meta);
    const std::string folder = info.cwd == app.session.cwd ? "" : fs::path(info.cwd).filename().string() + "/ · ";
    items.push_back({info.title.value_or(""), fmt::format("{} · {}{}", age_of(info.updatedAt), folder, status.lastLine),
                     [&app, info] { go_to(app, info.sessionId, info.title.value_or(""), info.cwd); },
                     info.sessionId == app.session.id ? current_mark(true) : state_mark(status.state)});
  }
  return items;
}

void search_messages(App& app, const std::weak_ptr<Picker>& weak) {
  const std::string query = weak.lock()->query();
  const auto show = [&app, weak, query](const method::Search::Result& result) {
    const auto picker = weak.lock();
    if (!picker || picker->query() != query) return;
    picker->found.clear();
    std::set<std::string> listed;
    for (const method::Hit& hit : result.hits) {
      if (hit.kind == method::HitKind::title || !listed.insert(hit.sessionId).second) continue;
      Line snippet;
      for (std::size_t n = 0; n < hit.snippet.size(); ++n)
        snippet.add(n == 0 ? tail(hit.snippet[n], 16) : hit.snippet[n], {n % 2 == 1 ? Ink::warning : Ink::dim});

      picker->found.push_back({hit.title, "", [&app, hit] { go_to(app, hit.sessionId, hit.title, hit.cwd); }, snippet});
    }
  };
  if (query.size() >= 3)
    app.session.link.ask(method::Search{.query = query, .limit = 100}, show, [](const rpc::RpcError&) {});
}

Editor draft_of(App& app, Seq seq) {
  const auto page = app.session.link.client().call(method::History{app.session.id, seq + 1, 1});
  Editor draft;
  for (const json::value& each : Peek(page.messages.at(0).updates.at(0))["content"].items()) {
    const Peek block(each), bytes = block["data"] ? block["data"] : block["resource"]["blob"];
    if (bytes) draft.insert(Chip{block["data"] ? "image" : "attachment", from_base64(bytes.text()), "attachment:"});
    if (!bytes) draft.paste(block["text"].text());
  }
  return draft;
}

void pick_way_back(App& app, const std::string& message, Seq seq) {
  const auto edit = [&app, message, seq](bool files) {
    app.rewinding = method::PromptOptions{.replaces = message, .restoreFiles = files};
    app.composer.editor = draft_of(app, seq);
  };
  const auto retry = [&app, message] { app.session.send({._meta = {{method::PromptOptions{.replaces = message}}}}); };
  const auto fork = [&app, message] {
    const json::value made =
        app.session.link.client().call(method::ForkSession{app.session.id, {{method::ForkOptions{message}}}});
    go_to(app, std::string(Peek(made)["sessionId"].text()), "Fork of " + app.session.standing.title, app.session.cwd);
  };
  app.show<Picker>("Rewind", std::vector<Item>{{"Edit it, and restore the files", "Undoes the turns from there on",
                                                [edit] { edit(true); }},
                                               {"Edit it", "The files stay as they are", [edit] { edit(false); }},
                                               {"Send it again", "The files stay as they are", retry},
                                               {"Fork before it", "In a new session", fork}});
}

// The page before `before`, which is moved on.
Lines earlier_lines(App& app, std::optional<Seq>& before) {
  const auto page = app.session.link.client().call(method::History{app.session.id, before, 40});
  Transcript transcript(Detail::whole);
  transcript.columns = app.size().columns;
  for (const method::HistoryMessage& message : page.messages | std::views::reverse) {
    for (const json::value& update : message.updates) transcript.update(Peek(update));
  }
  transcript.close();
  before = page.before;
  return transcript.take_finished();
}

}  // namespace

void pick_session(App& app) {
  cli::Client& client = app.session.link.client();
  client.call(method::WatchSessions{});
  std::vector<SessionInfo> sessions = client.call(method::ListSessions{}).sessions;
  const auto shown = app.show<Picker>("Sessions", session_items(app, sessions));
  Picker& picker = *shown;
  picker.on_query = [&app, weak = std::weak_ptr(shown)] { search_messages(app, weak); };
  picker.on_event = [&app, &picker, sessions](const rpc::Message& event) mutable {
    if (event.method != method::SessionChanged::name && event.method != method::SessionDeleted::name) return;
    std::erase_if(sessions,
                  [&](const SessionInfo& info) { return info.sessionId == Peek(event.body)["sessionId"].text(); });
    if (event.method == method::SessionChanged::name) sessions.push_back(from_json<SessionInfo>(event.body));
    picker.set_items(session_items(app, sessions));
  };
}

void pick_branch(App& app) {
  std::vector<Item> items;
  for (const method::BranchInfo& branch :
       app.session.link.client().call(method::ListBranches{app.session.id}).branches) {
    if (branch.deleted) continue;
    const auto go = [&app, id = branch.id](bool files) {
      app.session.link.request(method::SwitchBranch{app.session.id, id, files});
    };
    const auto choose = [&app, go] {
      app.show<Picker>("Switch", std::vector<Item>{{"Leave the files as they are", "", [go] { go(false); }},
                                                   {"Take the files along", "", [go] { go(true); }}});
    };
    items.push_back({fmt::format("{}  {}", branch.id, branch.name.empty() ? branch.firstLine : branch.name),
                     counted(branch.messages, "message"), choose, current_mark(branch.current)});
  }
  app.show<Picker>("Branches", std::move(items));
}

void pick_rewind(App& app) {
  std::vector<Item> items;
  for (const Session::Asked& asked : app.session.prompts_of(app.session.id)) {
    items.push_back({summary(asked.text, 300), "", [&app, asked] { pick_way_back(app, asked.id, asked.seq); }});
  }
  app.show<Picker>("Rewind to", std::move(items));
}

void show_transcript(App& app) {
  std::optional<Seq> before;
  Lines lines = earlier_lines(app, before);
  append(lines, app.session.transcript.live("○"));
  app.show<Pager>("Everything", std::move(lines), true)->earlier = [&app, before]() mutable {
    return before ? earlier_lines(app, before) : Lines();
  };
}

}  // namespace tenon::tui
