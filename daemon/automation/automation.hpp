#pragma once

#include "daemon/server/parts.hpp"

namespace tenon::automation {

class Scheduler;
struct Batches;

// Schedules and batches, with their methods, command and tool.
class Automation {
 public:
  Automation(server::Router& router, const server::Parts& parts);
  ~Automation();

  bool has_work_ahead() const;  // So the daemon must stay.
  void stop();                  // Nothing more is started.

 private:
  std::unique_ptr<Scheduler> scheduler_;
  std::unique_ptr<Batches> batches_;
};

}  // namespace tenon::automation
