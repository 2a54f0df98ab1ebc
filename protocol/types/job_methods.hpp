// In these the id 0 stands for the command that a session is waiting for.
#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct JobInfo {
  std::string sessionId;
  int id = 0;
  std::string command;
  bool confined = false;
};
BOOST_DESCRIBE_STRUCT(JobInfo, (), (sessionId, id, command, confined))

// Lists the commands that run, in every session. The id 0 is the one that a session is waiting for.
struct ListJobs {
  static constexpr std::string_view name = "_tenon/jobs/list";
  struct Result {
    std::vector<JobInfo> jobs;
  };
};
BOOST_DESCRIBE_STRUCT(ListJobs, (), ())
BOOST_DESCRIBE_STRUCT(ListJobs::Result, (), (jobs))

// Gives a command's output.
struct ReadJob {
  static constexpr std::string_view name = "_tenon/jobs/output";
  std::string sessionId;
  int id = 0;
  std::int64_t from = 0;  // The `next` of an earlier result.
  bool wait = false;      // Until there is more output, or none can come.
  struct Result {
    int id = 0;
    std::string text;
    std::int64_t next = 0;
    bool running = false;
    std::string state;
    bool secret = false;  // It is asking for a password, so what is typed should not be shown.
  };
};
BOOST_DESCRIBE_STRUCT(ReadJob, (), (sessionId, id, from, wait))
BOOST_DESCRIBE_STRUCT(ReadJob::Result, (), (id, text, next, running, state, secret))

// Types into a command.
struct TypeIntoJob {
  static constexpr std::string_view name = "_tenon/jobs/input";
  std::string sessionId;
  int id = 0;
  std::string text;
};
BOOST_DESCRIBE_STRUCT(TypeIntoJob, (), (sessionId, id, text))

// Makes a job of the command that the session is waiting for, and the turn goes on.
struct SendToBackground {
  static constexpr std::string_view name = "_tenon/jobs/background";
  std::string sessionId;
};
BOOST_DESCRIBE_STRUCT(SendToBackground, (), (sessionId))

// Ends a job and all that it started.
struct StopJob {
  static constexpr std::string_view name = "_tenon/jobs/stop";
  std::string sessionId;
  int id = 0;
};
BOOST_DESCRIBE_STRUCT(StopJob, (), (sessionId, id))

}  // namespace tenon::method
