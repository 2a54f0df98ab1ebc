#pragma once

#include <chrono>
#include <condition_variable>

#include "daemon/undo/baseline.hpp"

namespace tenon::undo {

// Keeps a project's baseline current on a worker, so that nobody need wait for it longer than they choose.
class Project : public std::enable_shared_from_this<Project> {
 public:
  using Deadline = std::chrono::steady_clock::time_point;

  Project(std::shared_ptr<Store> store, Setup setup, Tell tell);

  // Where need be, these have the baseline loaded anew at the first `configure` at which nothing is going on.
  void configure(const Setup& setup);
  void outdate();

  void add_user(std::string session);  // A baseline is kept while one of its sessions is.
  Window window() const;
  bool is_loaded() const;
  bool is_looking() const;  // It has yet to see what changed in the windows that are closed.

  // Ends the window, whose changes will be recorded, and starts the next.
  void turn_over(Window next);
  // Until all windows that have ended are recorded. With `complete`, also until every file has been saved.
  bool wait(Deadline deadline, bool complete);
  // A command starts, whether or not that has happened. Returns why its changes may be missed, if they may.
  Gap start_command();

  // Between these tenon changes files itself, which no window's commands are blamed for.
  void start_writing();
  void end_writing(const std::vector<Move>& made);
  void user_saved(std::string path);

  // Returns when its worker has left off.
  void stop();

 private:
  void wake();
  void serve();
  void step(std::unique_lock<std::mutex>& lock);
  void close_window(Doubt if_different);

  const std::shared_ptr<Store> store_;
  const Tell tell_;

  mutable std::mutex mutex_;
  std::condition_variable changed_;
  Setup setup_;
  Window window_;
  std::optional<Window> closed_;  // All that have ended since the last look, as one.
  std::deque<Batch> inbox_;
  std::uint64_t asked_ = 0, looked_ = 0;
  int writers_ = 0;
  bool active_ = false, stopped_ = false, loaded_ = false, outdated_ = false;
  bool recorded_ = true, complete_ = false;
  Gap off_ = Gap::none;  // Why it is not followed.

  // The worker's.
  std::shared_ptr<tools::Index> index_;
  std::unique_ptr<Baseline> baseline_;
};

}  // namespace tenon::undo
