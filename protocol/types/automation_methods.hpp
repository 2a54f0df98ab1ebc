// Schedules and batches: sessions that the daemon starts by itself.
#pragma once

#include "protocol/types/codec.hpp"
#include "protocol/types/conversation.hpp"

namespace tenon::method {

struct ScheduleRun {
  std::int64_t schedule = 0;
  std::string due;  // In the schedule's time zone, as in "2030-03-31 03:00 CEST".
  std::optional<std::string> sessionId;
  std::string state;  // running, needs_you, done, failed, stopped or skipped.
  std::int64_t seconds = 0;
  std::string remark;  // What it last said, or why it failed or was skipped.
};
BOOST_DESCRIBE_STRUCT(ScheduleRun, (), (schedule, due, sessionId, state, seconds, remark))

struct ScheduleInfo {
  std::int64_t id = 0;
  std::string when;
  std::string zone;
  std::string cwd;
  std::string prompt;
  std::map<std::string, std::string> settings;  // What its sessions start with.
  std::vector<std::string> next;                // Its next three times. Empty while it is paused.
  std::optional<ScheduleRun> last;
};
BOOST_DESCRIBE_STRUCT(ScheduleInfo, (), (id, when, zone, cwd, prompt, settings, next, last))

// Has a prompt run in a new session at set times. It is refused unless its model can be reached with stored keys.
struct AddSchedule {
  static constexpr std::string_view name = "_tenon/schedules/add";
  std::string cwd;
  std::string when;  // A cron expression of five fields.
  std::string prompt;
  std::optional<std::string> zone;              // By default, the client's.
  std::map<std::string, std::string> settings;  // As for a new session. The mode is `ask` unless it is named here.
  struct Result {
    ScheduleInfo schedule;
  };
};
BOOST_DESCRIBE_STRUCT(AddSchedule, (), (cwd, when, prompt, zone, settings))
BOOST_DESCRIBE_STRUCT(AddSchedule::Result, (), (schedule))

// Lists the schedules of all folders.
struct ListSchedules {
  static constexpr std::string_view name = "_tenon/schedules/list";
  struct Result {
    std::vector<ScheduleInfo> schedules;
  };
};
BOOST_DESCRIBE_STRUCT(ListSchedules, (), ())
BOOST_DESCRIBE_STRUCT(ListSchedules::Result, (), (schedules))

// Removes a schedule with its history. Its sessions stay, and one that is at work goes on.
struct RemoveSchedule {
  static constexpr std::string_view name = "_tenon/schedules/remove";
  std::int64_t id = 0;
};
BOOST_DESCRIBE_STRUCT(RemoveSchedule, (), (id))

// Holds a schedule back, or lets it go on. The times that pass meanwhile are not made up for.
struct PauseSchedule {
  static constexpr std::string_view name = "_tenon/schedules/pause";
  std::int64_t id = 0;
  bool paused = true;
};
BOOST_DESCRIBE_STRUCT(PauseSchedule, (), (id, paused))

// Starts a run now, and answers once its prompt is in the session's log.
struct RunSchedule {
  static constexpr std::string_view name = "_tenon/schedules/run";
  std::int64_t id = 0;
  struct Result {
    std::string sessionId;
  };
};
BOOST_DESCRIBE_STRUCT(RunSchedule, (), (id))
BOOST_DESCRIBE_STRUCT(RunSchedule::Result, (), (sessionId))

// Lists the latest runs of one schedule, or of all, newest first.
struct ListScheduleRuns {
  static constexpr std::string_view name = "_tenon/schedules/runs";
  std::optional<std::int64_t> id;
  struct Result {
    std::vector<ScheduleRun> runs;
  };
};
BOOST_DESCRIBE_STRUCT(ListScheduleRuns, (), (id))
BOOST_DESCRIBE_STRUCT(ListScheduleRuns::Result, (), (runs))

struct BatchTally {
  std::int64_t total = 0;    // Items in this shard.
  std::int64_t done = 0;     // Those that have ended, in whichever way.
  std::int64_t failed = 0;   //
  std::int64_t earlier = 0;  // Those that an earlier run had done.
  std::int64_t refused = 0;  // Those in which a call was refused.
  Usage usage;               // Of this run.
};
BOOST_DESCRIBE_STRUCT(BatchTally, (), (total, done, failed, earlier, refused, usage))

// Runs each item of a file in a session of its own, and answers when all have ended. The daemon asks for the file with
// `_tenon/batch/read`. To cancel the request or to leave interrupts the batch, and the same request goes on with it.
struct RunBatch {
  static constexpr std::string_view name = "_tenon/batch/run";
  std::string cwd;
  std::optional<std::string> file;              // Its path, which names the batch. It is not opened.
  std::optional<std::string> prompt;            // A template for each line's prompt.
  std::map<std::string, std::string> settings;  // As for a new session. The mode is `ask` unless it is named here.
  json::value outputSchema;
  int concurrency = 4;
  int shard = 0;
  int shards = 1;
  bool fresh = false;   // Forget what earlier runs did.
  bool resume = false;  // Give the earlier results even if the batch is finished.
  struct Result {
    BatchTally tally;
  };
};
BOOST_DESCRIBE_STRUCT(RunBatch, (),
                      (cwd, file, prompt, settings, outputSchema, concurrency, shard, shards, fresh, resume))
BOOST_DESCRIBE_STRUCT(RunBatch::Result, (), (tally))

// A request to the client that runs a batch. It answers with the file's next bytes as `base64`, or none at its end.
// With `size`, that of the whole file, one that is too large is refused at once.
struct ReadBatch {
  static constexpr std::string_view name = "_tenon/batch/read";
};
BOOST_DESCRIBE_STRUCT(ReadBatch, (), ())

// A request to the client that runs a batch, which answers once it has passed the result on.
struct BatchProgress {
  static constexpr std::string_view name = "_tenon/batch/progress";
  BatchTally tally;
  json::value result;  // Of an item that has ended, as `tenon batch` prints it.
  std::optional<std::string> notice;
};
BOOST_DESCRIBE_STRUCT(BatchProgress, (), (tally, result, notice))

// As lines for people, not yet made printable.
std::string schedules_text(const std::vector<ScheduleInfo>& schedules);
std::string proposal_text(const ScheduleInfo& schedule);  // With nothing left out, for one who must agree to it.
std::string runs_text(const std::vector<ScheduleRun>& runs);

}  // namespace tenon::method
