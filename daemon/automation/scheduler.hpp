#pragma once

#include "daemon/automation/timetable.hpp"
#include "daemon/automation/unattended.hpp"
#include "protocol/types/automation_methods.hpp"

namespace tenon::automation {

// Starts each schedule's runs when they are due. A time is marked as dealt with in the transaction that makes its run's
// session, and a prompt that is in that session's log is never sent again: so whenever the daemon dies, a run
// starts exactly once.
class Scheduler {
 public:
  explicit Scheduler(const server::Parts& parts) : parts_(parts), timetable_(parts.store.database()) {}

  void start();  // Takes up what the daemon before has left.
  void stop();
  bool is_needed() const { return alarm_.stop_possible(); }

  // All of these throw Error.
  net::Task<Schedule> checked(method::AddSchedule request, OriginPtr origin, std::stop_token stop);
  method::ScheduleInfo add(Schedule schedule);
  void remove(std::int64_t id);
  void pause(std::int64_t id, bool paused);
  net::Task<std::string> run_now(std::int64_t id);  // Gives the session's id.

  std::vector<method::ScheduleInfo> list();
  std::vector<method::ScheduleRun> history(std::optional<std::int64_t> id);
  method::ScheduleInfo shown(const Schedule& schedule);

 private:
  using OnStart = std::function<void(const std::optional<std::string>& problem)>;

  void look();
  net::Task<> look_after(std::chrono::milliseconds wait, std::stop_token stop);
  std::optional<std::int64_t> look_at(Schedule schedule, std::int64_t now);
  std::string begin(const Schedule& schedule, std::int64_t due, OnStart on_start);
  net::Task<> attend(Schedule schedule, Run run, SessionPtr session, OnStart on_start);
  net::Task<TurnEnd> turn_of(const Schedule& schedule, SessionPtr session, const OnStart& on_start);
  method::ScheduleRun shown(const Run& run, const Schedule& schedule);
  std::string why_busy(std::int64_t id) const;

  const server::Parts& parts_;
  Timetable timetable_;
  std::map<std::int64_t, std::string> at_work_;  // Sessions by schedule.
  std::stop_source alarm_{std::nostopstate};
  std::stop_source stopping_;
};

void add_schedule_methods(server::Router& router, Scheduler& scheduler);
void add_schedule_tool(Scheduler& scheduler);

// A schedule that is made in a session has its model and its bounds, and none of its rights.
Settings inherited_from(const session::Session& session);

}  // namespace tenon::automation
