#pragma once

#include "daemon/undo/project.hpp"

namespace tenon::undo {

// The projects that are followed, and who is at work in each. For workers.
class Projects {
 public:
  Projects(std::shared_ptr<Store> store, Tell tell) : store_(std::move(store)), tell_(std::move(tell)) {}

  // Starts to bring its baseline up to date.
  void prepare(const Setup& setup, const std::string& session);

  // These wait a little. The first returns why the command's changes may be missed, if they may.
  Gap start_command(const Setup& setup, const Owner& owner);
  void end_command(const Owner& owner, bool has_jobs);

  void end_jobs(const std::string& session);
  bool end_turn(const Owner& owner);  // True if its jobs run on.

  // For changes that tenon makes itself, and has stored. Lets pass what `make` throws.
  void write(const std::vector<Move>& moves, const std::function<void()>& make);
  void user_saved(const fs::path& file);

  // Waits until all that commands did there is recorded, by this daemon or before one died.
  void settle(const std::string& root);

  void outdate();  // The baselines have lost some files.

  bool follows(const std::string& root);
  // Stops following the projects of no other session. Their baselines stay.
  void leave(const std::string& session);

 private:
  struct Worker {
    std::string root;
    Owner owner;
    bool in_turn = false, in_command = false, has_jobs = false;
    Seq waited_in = 0;  // The turn that has already waited in vain for the baseline.
    std::chrono::milliseconds patience{};
  };

  std::shared_ptr<Project> open(const Setup& setup, const std::string& session);
  Window window_of(const std::string& root) const;
  void turn_over(const std::string& root);

  const std::shared_ptr<Store> store_;
  const Tell tell_;
  std::mutex mutex_;
  std::map<std::string, std::shared_ptr<Project>> projects_;
  std::map<std::string, Worker> workers_;  // By session.
};

}  // namespace tenon::undo
