#include "daemon/lsp/inspection.hpp"

#include <fmt/format.h>

#include "daemon/lsp/attendant.hpp"
#include "daemon/lsp/servers.hpp"
#include "daemon/session/sessions.hpp"
#include "protocol/net/loop.hpp"
#include "protocol/net/workers.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_told = 20;
constexpr std::size_t inspections_kept = 256;
constexpr std::chrono::seconds time_to_follow{60};  // Such as the errors of a compiler that the server runs.

}  // namespace

std::shared_ptr<Inspection> Inspection::of(const std::string& session, const std::string& examiner) {
  static std::mutex mutex;
  static auto& all = *new std::map<std::pair<std::string, std::string>, std::shared_ptr<Inspection>>;
  const std::scoped_lock lock(mutex);
  if (all.size() > inspections_kept) std::erase_if(all, [](const auto& each) { return each.second.use_count() == 1; });
  std::shared_ptr<Inspection>& found = all[{session, examiner}];
  if (!found) found = std::make_shared<Inspection>(session);
  return found;
}

void Inspection::submit(std::unique_ptr<Examiner> examiner, std::chrono::milliseconds patience) {
  const std::scoped_lock lock(mutex_);
  queue_.push_back(std::move(examiner));
  round_.request_stop();
  patience_ = patience;
  deadline_ = Clock::now() + (is_slow_ ? std::chrono::milliseconds() : patience);
  if (!for_call_) for_call_.emplace();
  is_done_ = false;
  if (!std::exchange(is_working_, true)) net::run_on_worker([self = shared_from_this()] { self->work(); });
}

std::string Inspection::collect(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  const Clock::time_point deadline = deadline_;
  if (!changed_.wait_until(lock, stop, deadline, [&] { return is_done_; }) && !stop.stop_requested()) is_slow_ = true;
  return std::exchange(for_call_, std::nullopt).value_or("");
}

void Inspection::work() {
  std::unique_lock lock(mutex_);
  while (!queue_.empty()) {
    const std::unique_ptr<Examiner> examiner = std::move(queue_.front());
    queue_.pop_front();
    round_ = {};
    if (!queue_.empty()) round_.request_stop();
    const std::stop_token superseded = round_.get_token();
    lock.unlock();
    try {
      examine(*examiner, superseded);
    } catch (const Cancelled&) {
      lock.lock();
      continue;
    } catch (const std::exception& error) {
      if (std::exchange(last_failure_, error.what()) != error.what())
        reach_session("", fmt::format("An edit went unchecked. {}", summary(error.what(), 400)));
      finish_round();
    }
    known_.clear();
    edited_.clear();
    lock.lock();
  }
  is_working_ = false;
}

// Throws Cancelled if another edit comes before this one's errors are known.
void Inspection::examine(Examiner& examiner, const std::stop_token& superseded) {
  told_.clear();
  examiner.begin(known_);
  edited_.insert(examiner.edited.begin(), examiner.edited.end());
  const Clock::time_point shown = Clock::now();
  for (const bool is_edited : {true, false}) {
    for (const auto& [file, problems] : known_) {
      if (edited_.contains(file) == is_edited) examiner.await(file, is_edited, superseded);
    }
    if (superseded.stop_requested()) throw Cancelled();
    tell(examiner);
  }
  {
    const std::scoped_lock lock(mutex_);
    is_slow_ = Clock::now() - shown > patience_;
  }
  finish_round();
  const Clock::time_point deadline = Clock::now() + time_to_follow;
  while (examiner.await_more(deadline, superseded) && !superseded.stop_requested()) tell(examiner);
}

void Inspection::tell(Examiner& examiner) {
  std::map<std::string, Problems> fresh;
  for (auto& entry : known_) {
    const fs::path& file = entry.first;
    Problems found = new_errors(entry.second, examiner.problems(file));
    entry.second.insert(entry.second.end(), found.begin(), found.end());
    std::erase_if(found, [&](const Problem& each) { return told_.contains({file, each.line}); });
    for (const Problem& each : found) told_.emplace(file, each.line);
    if (!found.empty()) fresh[file.lexically_relative(examiner.project)] = found;
  }
  if (fresh.empty()) return;
  const std::string list = describe(fresh, max_told);
  const std::scoped_lock lock(mutex_);
  if (for_call_) {
    *for_call_ += for_call_->empty() ? fmt::format("New errors, says {}:\n{}", examiner.name, list) : '\n' + list;
  } else {
    reach_session(fmt::format("New errors after your edit, says {}:\n{}", examiner.name, list),
                  fmt::format("New errors after the edit, says {}: {}", examiner.name, abridged(list, 200)));
  }
}

void Inspection::finish_round() {
  const std::scoped_lock lock(mutex_);
  is_done_ = queue_.empty();
  changed_.notify_all();
}

void Inspection::reach_session(std::string note, std::string notice) const {
  net::post([id = session_, note = std::move(note), notice = std::move(notice)] {
    const auto& live = servers().sessions->live();
    const auto found = live.find(id);
    if (found == live.end()) return;
    try {
      if (!note.empty()) found->second->inform({std::string(errors_topic), note});
      found->second->notify(notice);
    } catch (const Error& error) {
      found->second->notify(error.what());
    }
  });
}

}  // namespace tenon::lsp
