#include "daemon/session/sessions.hpp"

#include <fmt/format.h>

#include "daemon/log.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::session {

std::shared_ptr<Session> Sessions::create(const fs::path& cwd, const std::vector<Setting>& settings,
                                          std::shared_ptr<const Origin> origin) {
  const storage::SessionRow row{.id = random_id(), .cwd = cwd, .outcome = "idle", .updated = storage::now()};
  const auto session = load(row);
  session->origin = std::move(origin);
  store_.database().transaction([&] {
    store_.save(row);
    for (const Setting& setting : settings) session->append(setting);
  });
  return live_[row.id] = session;
}

std::shared_ptr<Session> Sessions::get(const std::string& id) {
  if (!removing_.contains(id)) {
    if (const auto found = live_.find(id); found != live_.end()) return found->second;
    if (std::optional<storage::SessionRow> row = store_.find(id)) {
      const auto session = load(std::move(*row));
      if (auto kept = origins_.extract(id)) session->origin = std::move(kept.mapped());
      return live_[id] = session;
    }
  }
  throw NotFound(fmt::format("there is no session {}; `tenon sessions` lists them", summary(id, 80)));
}

std::shared_ptr<Session> Sessions::load(storage::SessionRow row) {
  auto session = std::make_shared<Session>(store_, std::move(row));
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
  const std::shared_ptr<Session> session = get(id);
  removing_.insert(id);
  session->stop_work([this, session, done = std::move(done)] {
    removing_.erase(session->id());
    try {
      store_.remove(session->id());
    } catch (const Error& error) {
      return done(&error);
    }
    live_.erase(session->id());
    on_removed(session->id());
    done(nullptr);
  });
}

void Sessions::sweep() {
  std::erase_if(live_, [this](const auto& each) {
    const auto& [id, session] = each;
    if (session.use_count() > 1 || !session->runner().jobs().empty()) return false;
    origins_[id] = session->origin;
    return true;
  });
}

}  // namespace tenon::session
