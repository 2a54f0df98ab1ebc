#include "daemon/automation/timetable.hpp"

#include <fmt/format.h>

namespace tenon::automation {
namespace {

Schedule schedule_in(const storage::Rows& row) {
  auto schedule = from_json<Schedule>(parse_json(row.view(1)));
  schedule.id = row.integer(0);
  schedule.since = row.integer(2);
  schedule.paused = row.integer(3) != 0;
  return schedule;
}

std::vector<Run> runs_in(storage::Rows rows) {
  std::vector<Run> runs;
  while (rows.next())
    runs.push_back({rows.integer(1), rows.integer(2), rows.text(3), rows.text(4), rows.text(5), rows.integer(0)});
  return runs;
}

std::int64_t last_inserted(storage::Database& database) {
  storage::Rows rows = database.query("SELECT last_insert_rowid()");
  rows.next();
  return rows.integer(0);
}

}  // namespace

std::vector<Schedule> Timetable::all() {
  std::vector<Schedule> schedules;
  for (auto rows = database_.query("SELECT * FROM schedules ORDER BY id"); rows.next();)
    schedules.push_back(schedule_in(rows));
  return schedules;
}

Schedule Timetable::get(std::int64_t id) {
  storage::Rows rows = database_.query("SELECT * FROM schedules WHERE id = ?", id);
  if (!rows.next()) throw NotFound(fmt::format("there is no schedule {}; `tenon cron list` lists them", id));
  return schedule_in(rows);
}

std::int64_t Timetable::add(const Schedule& schedule) {
  database_.run("INSERT INTO schedules (body, since) VALUES (?, ?)", serialize(to_json(schedule)), schedule.since);
  return last_inserted(database_);
}

void Timetable::update(const Schedule& schedule) {
  database_.run("UPDATE schedules SET since = ?, paused = ? WHERE id = ?", schedule.since,
                static_cast<std::int64_t>(schedule.paused), schedule.id);
}

void Timetable::remove(std::int64_t id) {
  database_.transaction([&] {
    database_.run("DELETE FROM schedules WHERE id = ?", id);
    database_.run("DELETE FROM schedule_runs WHERE schedule = ?", id);
  });
}

std::int64_t Timetable::add(const Run& run) {
  database_.run(
      "DELETE FROM schedule_runs WHERE state != 'running' AND id IN "
      "(SELECT id FROM schedule_runs WHERE schedule = ? ORDER BY id DESC LIMIT -1 OFFSET 99)",
      run.schedule);
  database_.run("INSERT INTO schedule_runs VALUES (NULL, ?, ?, ?, ?, ?)", run.schedule, run.due, run.session, run.state,
                run.problem);
  return last_inserted(database_);
}

void Timetable::update(const Run& run) {
  database_.run("UPDATE schedule_runs SET state = ?, problem = ? WHERE id = ?", run.state, run.problem, run.id);
}

std::vector<Run> Timetable::runs(std::optional<std::int64_t> schedule, std::int64_t most) {
  return runs_in(database_.query("SELECT * FROM schedule_runs WHERE ?1 IN (0, schedule) ORDER BY id DESC LIMIT ?2",
                                 schedule.value_or(0), most));
}

std::vector<Run> Timetable::open_runs() {
  return runs_in(database_.query("SELECT * FROM schedule_runs WHERE state = 'running'"));
}

}  // namespace tenon::automation
