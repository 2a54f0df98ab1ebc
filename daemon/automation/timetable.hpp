// Schedules and their runs, as the store keeps them. Times are in seconds since 1970.
#pragma once

#include "protocol/types/methods.hpp"
#include "storage/database.hpp"

namespace tenon::automation {

struct Schedule {
  std::string when;
  std::string zone;
  std::string cwd;
  std::string prompt;
  std::map<std::string, std::string> settings;
  method::Hello origin;  // With plain variables alone.

  std::int64_t id = 0;
  std::int64_t since = 0;  // Its times up to this one have been dealt with.
  bool paused = false;
};
BOOST_DESCRIBE_STRUCT(Schedule, (), (when, zone, cwd, prompt, settings, origin))

struct Run {
  static constexpr std::string_view running = "running";
  std::int64_t schedule = 0;
  std::int64_t due = 0;
  std::string session;  // Empty if it was skipped.
  std::string state;
  std::string problem;
  std::int64_t id = 0;
};

class Timetable {
 public:
  explicit Timetable(storage::Database& database) : database_(database) {}

  std::vector<Schedule> all();
  Schedule get(std::int64_t id);  // Throws NotFound.
  std::int64_t add(const Schedule& schedule);
  void update(const Schedule& schedule);  // Its `since` and `paused`.
  void remove(std::int64_t id);

  std::int64_t add(const Run& run);  // The schedule's oldest runs make room.
  void update(const Run& run);
  std::vector<Run> runs(std::optional<std::int64_t> schedule, std::int64_t most);  // Newest first.
  std::vector<Run> open_runs();

 private:
  storage::Database& database_;
};

}  // namespace tenon::automation
