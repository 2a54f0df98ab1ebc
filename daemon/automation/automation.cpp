#include "daemon/automation/automation.hpp"

#include "daemon/automation/batch.hpp"
#include "daemon/automation/scheduler.hpp"

namespace tenon::automation {

Automation::Automation(server::Router& router, const server::Parts& parts)
    : scheduler_(std::make_unique<Scheduler>(parts)), batches_(new Batches{parts}) {
  add_schedule_methods(router, *scheduler_);
  add_schedule_tool(*scheduler_);
  add_batch_methods(router, *batches_);
  net::post([this] { scheduler_->start(); });  // By then a daemon that takes over has its turns.
}

Automation::~Automation() = default;

bool Automation::has_work_ahead() const { return scheduler_->is_needed(); }

void Automation::stop() {
  scheduler_->stop();
  batches_->stopping.request_stop();
}

}  // namespace tenon::automation
