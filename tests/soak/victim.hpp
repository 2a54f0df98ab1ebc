#pragma once

#include "wired_daemon.hpp"

namespace tenon::test {

// The kills of one test.
struct Kills {
  std::mt19937 random = seeded_random();
  std::int64_t steps = 0;  // That the work took when it was last let finish.
  int all = 0;
  int inside = 0;  // Those that are shown to have hit what the test is about.
  int mended = 0;  // Those after which the next daemon had to put files back.
};

// A session whose daemon is killed again and again.
class Victim {
 public:
  Victim(Kills& kills, std::string_view mode);

  Client& client();  // Starts the daemon and the session if need be.
  void turn(const std::vector<Reply>& steps);
  Peek changes(std::string_view verb, json::object params = {});
  Tree tree() const { return tree_of(box.project.path()); }
  bool shows(std::string_view line) {
    return std::ranges::count(shown_, line) > 0;
  }  // Of those since the strike began.

  // Runs `work`, most likely with a kill at a random step. Then `is_inside` looks at what is left, a new daemon starts,
  // and the session must go on with all that was acknowledged. Returns whether `work` got to its end.
  bool strike(const std::function<void()>& work, const std::function<bool()>& is_inside);

  PlannedModel model;
  Sandbox box;
  WiredDaemon daemon{box};

 private:
  void recover(const std::vector<std::string>& settled);

  Kills& kills_;
  std::optional<Client> client_;
  std::vector<std::string> shown_;
  int turns_ = 0;
};

struct Series {
  int rounds_each = 8;  // For which one victim serves.
  std::string_view mode = "bypass";
  int mended = 0;  // The least number of such kills.
};

// Plays `round` until enough kills have been inside.
void kill_repeatedly(const Series& series, const std::function<void(Victim&)>& round);

}  // namespace tenon::test
