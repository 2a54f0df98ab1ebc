#include "daemon/session/sessions.hpp"

#include <ranges>

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "daemon/session/branches.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/types/text.hpp"
#include "storage/recency.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::session {

std::shared_ptr<Session> Sessions::create(const fs::path& cwd, const std::vector<Setting>& settings,
                                          std::shared_ptr<const Origin> origin) {
  storage::SessionRow row{.id = random_id(), .cwd = cwd, .outcome = "idle", .updated = storage::now()};
  if (const auto parent = std::ranges::find(settings, "parent", &Setting::name); parent != settings.end())
    row.parent = parent->value;
  const auto session = load(row);
  session->origin = std::move(origin);
  store_.database().transaction([&] {
    store_.save(row);
    for (const Setting& setting : settings) session->append(setting);
  });
  return keep(session);
}

storage::SessionRow Sessions::row(const std::string& id) {
  if (!removing_.contains(id)) {
    if (const auto found = live_.find(id); found != live_.end()) return found->second->row();
    if (std::optional<storage::SessionRow> row = store_.find(id)) return std::move(*row);
  }
  throw NotFound(fmt::format("there is no session {}; `tenon sessions` lists them", summary(id, 80)));
}

std::shared_ptr<Session> Sessions::get(const std::string& id) {
  if (const auto found = live_.find(id); found != live_.end() && !removing_.contains(id)) return found->second;
  const auto session = load(row(id));
  session->recover();
  return keep(session);
}

std::shared_ptr<Session> Sessions::take_over(const std::string& id) { return keep(load(row(id))); }

std::shared_ptr<Session> Sessions::keep(const std::shared_ptr<Session>& session) {
  if (auto kept = origins.extract(session->id())) session->origin = std::move(kept.mapped());
  session->tell_all = [this, subject = session.get()](const event::Event& event) {
    subject->audience.tell(event);
    tell_watchers(*subject, event);
  };
  session->on_change = [this, changed = session.get()] { on_change(*changed); };
  return live_[session->id()] = session;
}

std::shared_ptr<Session> Sessions::fork(const Session& source, const std::optional<std::string>& message,
                                        std::shared_ptr<const Origin> origin) {
  if (source.family.parent) throw BadInput("a sub-agent cannot be forked: fork the session that began it");
  const Seq tip = fork_point(source, message);
  const storage::SessionRow row{random_id(), source.cwd(), summary("Fork of " + source.row().title, 80), "idle",
                                storage::newest_time(store_)};
  store_.database().transaction([&] {
    store_.save(row);
    copy_line(source, tip, row.id);
  });
  const auto session = load(row);
  if (session->state().in_turn) session->append(TurnEnd{Stop::cancelled});  // It was cut before a steer.
  session->origin = std::move(origin);
  on_change(*keep(session));
  return session;
}

void Sessions::move(const std::string& id, const fs::path& cwd) {
  const std::shared_ptr<Session> session = get(id);
  if (session->prompts.busy() || !session->runner().jobs().empty())
    throw Error(fmt::format("session {} is at work; `tenon stop {}` stops it", id, id));
  if (cwd != session->cwd()) session->move_to(cwd);
  net::post([this] { sweep(); });
}

std::shared_ptr<Session> Sessions::load(storage::SessionRow row) {
  std::shared_ptr<Session> parent = row.parent.empty() ? nullptr : get(row.parent);
  auto session = std::make_shared<Session>(store_, std::move(row));
  session->family.parent = std::move(parent);
  session->runner().on_job_end = [this, id = session->id()](std::string report) {
    net::post([this, id, report = std::move(report)] { report_job(id, report); });
  };
  return session;
}

void Sessions::report_job(const std::string& id, const std::string& report) {
  try {
    const std::shared_ptr<Session> session = get(id);
    session->inform(Note{"job", report});
    session->notify(summary(report, 200));
  } catch (const Error& error) {
    log::info("session {}: a job's end went untold: {}", id, error.what());
  }
  sweep();
}

void Sessions::remove(const std::string& id, std::function<void(const std::exception*)> done) {
  row(id);
  std::vector<std::string> ids{id};
  for (std::size_t n = 0; n < ids.size(); ++n) {
    for (const storage::SessionRow& child : store_.children(ids[n])) ids.push_back(child.id);
  }
  // None is loaded for this, so one that cannot be read can still go.
  for (const std::string& each : ids) {
    const auto found = live_.find(each);
    if (found == live_.end() || !found->second->prompts.busy()) continue;
    const std::shared_ptr<Session> session = found->second;
    removing_.insert(id);
    session->prompts.withdraw_all();
    return session->stop_work([this, session, id, done = std::move(done)] {
      removing_.erase(id);
      store_.find(id) ? remove(id, done) : done(nullptr);
    });
  }
  try {
    for (const std::string& each : ids | std::views::reverse) erase(each);
  } catch (const Error& error) {
    return done(&error);
  }
  done(nullptr);
}

void Sessions::erase(const std::string& id) {
  if (const auto found = live_.find(id); found != live_.end()) {
    found->second->prompts.withdraw_all();
    found->second->stop_work([] {});
  }
  store_.remove(id);
  live_.erase(id);
  origins.erase(id);
  on_removed(id);
}

void Sessions::sweep() {
  const auto is_unused = [this](const auto& each) {
    const auto& [id, session] = each;
    if (session.use_count() > 1 || !session->runner().jobs().empty()) return false;
    if (session->origin) origins[id] = session->origin;
    return true;
  };
  while (std::erase_if(live_, is_unused) > 0) continue;  // A sub-agent holds its parent.
  on_swept();
}

}  // namespace tenon::session
