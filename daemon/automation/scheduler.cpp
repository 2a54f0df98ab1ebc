#include "daemon/automation/scheduler.hpp"

#include <fmt/format.h>

#include "daemon/automation/cron.hpp"
#include "daemon/log.hpp"
#include "daemon/server/folders.hpp"
#include "daemon/server/listing.hpp"
#include "daemon/server/session_config.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::automation {
namespace {

constexpr std::size_t max_schedules = 100, max_scheduled_prompt = 16'000;
// A timer stands still while the machine sleeps, and does not follow a clock that is set.
constexpr std::int64_t longest_sleep = 60;
// A clock that goes back further was wrong before, so the times in between count again.
constexpr std::int64_t longest_correction = 3 * 3'600;

std::int64_t seconds_now() { return storage::now() / 1'000'000; }

OriginPtr origin_of(const Schedule& schedule) {
  return std::make_shared<session::Origin>(session::Origin{schedule.origin.environment(), schedule.origin.umask});
}

void conclude(Run& run, const TurnEnd& end) {
  run.state = end.stop == Stop::end ? "done" : end.stop == Stop::cancelled ? "stopped" : "failed";
  run.problem = summary(end.error.value_or(""), 300);
}

}  // namespace

void Scheduler::start() {
  try {
    for (Run& run : timetable_.open_runs()) {
      at_work_[run.schedule] = run.session;
      net::spawn(attend(timetable_.get(run.schedule), run, nullptr, [](const auto&) {}));
    }
  } catch (const Error& error) {
    log::warn("schedules: {}", error.what());
  }
  look();
}

void Scheduler::stop() {
  stopping_.request_stop();
  alarm_.request_stop();
}

void Scheduler::look() {
  if (stopping_.stop_requested()) return;
  const std::int64_t now = seconds_now();
  std::optional<std::int64_t> wake;
  const auto wake_by = [&](std::int64_t time) { wake = std::min(time, wake.value_or(now + longest_sleep)); };
  const auto guarded = [&](const std::function<void()>& work) {
    try {
      work();
    } catch (const Error& error) {
      log::warn("schedules: {}", error.what());
      wake_by(now + longest_sleep);
    }
  };
  guarded([&] {
    for (const Schedule& schedule : timetable_.all()) {
      guarded([&] {
        if (const auto next = look_at(schedule, now)) wake_by(*next);
      });
    }
  });
  std::exchange(alarm_, wake ? std::stop_source() : std::stop_source(std::nostopstate)).request_stop();
  if (!wake) return;
  const std::chrono::milliseconds wait(std::clamp<std::int64_t>(*wake * 1'000 - storage::now() / 1'000, 1, 60'000));
  net::spawn(look_after(wait, alarm_.get_token()));
}

net::Task<> Scheduler::look_after(std::chrono::milliseconds wait, std::stop_token stop) try {
  co_await net::sleep(wait, std::move(stop));
  look();
} catch (const Cancelled&) {
  co_return;
}

// However many of its times have passed, they make one run. Gives its next time.
std::optional<std::int64_t> Scheduler::look_at(Schedule schedule, std::int64_t now) {
  if (schedule.paused) return std::nullopt;
  const Cron cron(schedule.when, schedule.zone);
  const std::optional<std::int64_t> due = cron.next(schedule.since);
  const bool is_due = due && *due <= now;
  if (!is_due && now >= schedule.since - longest_correction) return due;
  schedule.since = now;
  if (is_due && !at_work_.contains(schedule.id)) {
    begin(schedule, *due, [](const auto&) {});
  } else {
    parts_.store.database().transaction([&] {
      timetable_.update(schedule);
      if (is_due) timetable_.add(Run{schedule.id, *due, "", "skipped", why_busy(schedule.id)});
    });
  }
  return cron.next(now);
}

std::string Scheduler::why_busy(std::int64_t id) const {
  const auto live = parts_.sessions.live().find(at_work_.at(id));
  const bool waits = live != parts_.sessions.live().end() && live->second->audience.is_asked();
  return fmt::format("the run before, in session {}, {}", at_work_.at(id),
                     waits ? "waits for you" : "is still at work");
}

std::string Scheduler::begin(const Schedule& schedule, std::int64_t due, OnStart on_start) {
  Settings settings = schedule.settings;
  settings["schedule"] = std::to_string(schedule.id);
  Run run{schedule.id, due, "", std::string(Run::running)};
  SessionPtr session;
  parts_.store.database().transaction([&] {
    timetable_.update(schedule);
    session = open_session(parts_, schedule.cwd, settings, origin_of(schedule));
    run.session = session->id();
    run.id = timetable_.add(run);
  });
  at_work_[schedule.id] = run.session;
  net::spawn(attend(schedule, run, std::move(session), std::move(on_start)));
  return run.session;
}

net::Task<> Scheduler::attend(Schedule schedule, Run run, SessionPtr session, OnStart on_start) {
  try {
    if (!session) session = parts_.sessions.get(run.session);
    conclude(run, co_await turn_of(schedule, session, on_start));
    if (!stopping_.stop_requested()) co_await tidy_up(parts_, session, schedule.cwd, origin_of(schedule));
  } catch (const std::exception& error) {
    conclude(run, {Stop::error, to_utf8(error.what())});
  }
  const bool has_started = session && session->state().turn_seq != 0;
  if (!has_started) on_start(run.problem.empty() ? "it was stopped before it began" : run.problem);
  at_work_.erase(schedule.id);
  session.reset();
  parts_.sessions.sweep();
  try {
    if (has_started || !stopping_.stop_requested()) timetable_.update(run);  // Else the next daemon starts it.
    let_go(parts_, run.session);
  } catch (const Error& error) {
    log::warn("schedule {}: {}", schedule.id, error.what());
  }
}

net::Task<TurnEnd> Scheduler::turn_of(const Schedule& schedule, SessionPtr session, const OnStart& on_start) {
  if (session->state().in_turn && session->prompts.busy()) {  // An older daemon has handed it over.
    const auto ending = std::make_shared<Ending>();
    session->prompts.follow(ending->sender());
    co_return co_await ending->wait();
  }
  if (session->state().turn_seq != 0) co_return session->state().last_end.value_or(TurnEnd{Stop::error});

  session->set_title(summary(fmt::format("Schedule {}: {}", schedule.id, trim(schedule.prompt)), 80));
  session::Prompt prompt = prompt_of(schedule.prompt, origin_of(schedule));
  prompt.sender.accepted = [on_start](const std::string&) { on_start(std::nullopt); };
  if (schedule.settings.contains("worktree")) co_await enter_worktree(parts_, session, schedule.cwd, prompt.origin);
  co_return co_await see_through(parts_, session, std::move(prompt), stopping_.get_token());
}

net::Task<Schedule> Scheduler::checked(method::AddSchedule request, OriginPtr origin, std::stop_token stop) {
  Schedule schedule{std::string(trim(request.when)), request.zone.value_or(usual_zone(origin->environment)),
                    server::existing_folder(request.cwd), std::move(request.prompt)};
  std::ignore = Cron(schedule.when, schedule.zone);
  require_turn(schedule.prompt);
  if (schedule.prompt.size() > max_scheduled_prompt)
    throw BadInput("a schedule's prompt may have 16,000 bytes; put the rest in a file that it names");
  schedule.settings = co_await named_settings(parts_, std::move(request.settings), schedule.cwd, origin, stop);
  const config::Config config = co_await server::config_of(
      parts_.home, schedule.cwd, setting_in(schedule.settings, "profile"), origin->environment);
  session::Secrets keys;
  keys.add(parts_.models.keys().known(config, origin->environment));
  if (keys.are_in(schedule.prompt)) throw BadInput("the prompt holds a key, which must not be stored");
  const session::Origin lasting = co_await lasting_origin(parts_, *origin, schedule.settings["model"], config, stop);
  schedule.origin = method::Hello::of(lasting.environment, lasting.umask);
  co_return schedule;
}

method::ScheduleInfo Scheduler::add(Schedule schedule) {
  if (timetable_.all().size() >= max_schedules) throw Error("there are 100 schedules, the most that tenon keeps");
  schedule.since = seconds_now();
  schedule.id = timetable_.add(schedule);
  look();
  return shown(schedule);
}

void Scheduler::remove(std::int64_t id) {
  timetable_.remove(timetable_.get(id).id);
  look();
}

void Scheduler::pause(std::int64_t id, bool paused) {
  Schedule schedule = timetable_.get(id);
  if (std::exchange(schedule.paused, paused) == paused) return;
  schedule.since = std::max(schedule.since, seconds_now());
  timetable_.update(schedule);
  look();
}

net::Task<std::string> Scheduler::run_now(std::int64_t id) {
  const Schedule schedule = timetable_.get(id);
  if (at_work_.contains(id)) throw Error(why_busy(id));
  const auto start = std::make_shared<std::pair<net::Signal, std::optional<std::string>>>();
  const std::string session = begin(schedule, seconds_now(), [start](const std::optional<std::string>& problem) {
    start->second = problem;
    start->first.set();
  });
  co_await start->first.wait({});
  if (start->second) throw Error(*start->second);
  co_return session;
}

std::vector<method::ScheduleInfo> Scheduler::list() {
  look();  // The machine may just have woken.
  std::vector<method::ScheduleInfo> all;
  for (const Schedule& schedule : timetable_.all()) all.push_back(shown(schedule));
  return all;
}

std::vector<method::ScheduleRun> Scheduler::history(std::optional<std::int64_t> id) {
  look();
  if (id) timetable_.get(*id);
  std::vector<method::ScheduleRun> all;
  for (const Run& run : timetable_.runs(id, 100)) all.push_back(shown(run, timetable_.get(run.schedule)));
  return all;
}

method::ScheduleInfo Scheduler::shown(const Schedule& schedule) {
  method::ScheduleInfo info{schedule.id,  schedule.when,   schedule.zone,
                            schedule.cwd, schedule.prompt, schedule.settings};
  try {
    const Cron cron(schedule.when, schedule.zone);
    std::optional time = std::max(schedule.since, seconds_now());
    while (!schedule.paused && info.next.size() < 3 && (time = cron.next(*time)))
      info.next.push_back(cron.shown(*time));
    for (const Run& run : timetable_.runs(schedule.id, 101)) {  // A run says more than those skipped for its sake.
      if (!info.last && !run.session.empty()) info.last = shown(run, schedule);
    }
  } catch (const BadInput& error) {  // Its zone has gone. It must still be listed, to be removed.
    info.last = method::ScheduleRun{.schedule = schedule.id, .state = "failed", .remark = error.what()};
  }
  return info;
}

method::ScheduleRun Scheduler::shown(const Run& run, const Schedule& schedule) {
  method::ScheduleRun info{run.schedule, Cron(schedule.when, schedule.zone).shown(run.due), {}, run.state, 0,
                           run.problem};
  if (run.session.empty() || !parts_.store.find(run.session)) return info;
  const auto live = parts_.sessions.live().find(run.session);
  const session::Session* session = live == parts_.sessions.live().end() ? nullptr : live->second.get();
  const method::SessionStatus status = ours(server::session_info(parts_.sessions.row(run.session), session)._meta);
  info.sessionId = run.session;
  info.seconds = status.seconds;
  if (info.remark.empty()) info.remark = status.lastLine;
  if (run.state == Run::running && session != nullptr && session->audience.is_asked()) info.state = "needs_you";
  return info;
}

}  // namespace tenon::automation
