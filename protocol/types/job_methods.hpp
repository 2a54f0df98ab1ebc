#pragma once

#include "protocol/types/codec.hpp"

namespace tenon::method {

struct JobInfo {
  std::string sessionId;
  int id = 0;
  std::string command;
};
BOOST_DESCRIBE_STRUCT(JobInfo, (), (sessionId, id, command))

struct ListJobs {
  static constexpr std::string_view name = "_tenon/jobs/list";
  struct Result {
    std::vector<JobInfo> jobs;
  };
};
BOOST_DESCRIBE_STRUCT(ListJobs, (), ())
BOOST_DESCRIBE_STRUCT(ListJobs::Result, (), (jobs))

struct StopJob {
  static constexpr std::string_view name = "_tenon/jobs/stop";
  std::string sessionId;
  int id = 0;
};
BOOST_DESCRIBE_STRUCT(StopJob, (), (sessionId, id))

}  // namespace tenon::method
