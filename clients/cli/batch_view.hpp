#pragma once

#include <chrono>

#include "protocol/types/automation_methods.hpp"

namespace tenon::cli {

// Prints a batch's results, and on a terminal keeps a progress bar below them.
class BatchView {
 public:
  BatchView();
  BatchView(const BatchView&) = delete;
  BatchView& operator=(const BatchView&) = delete;
  ~BatchView() { erase_bar(); }

  void show(const method::BatchProgress& progress);
  void say(std::string_view line);
  void refresh();  // Draws the bar, unless that was just done.
  void sum_up();

  bool has_bar() const { return has_bar_; }
  const method::BatchTally& tally() const { return tally_; }

 private:
  using Clock = std::chrono::steady_clock;

  void erase_bar();
  std::string figures() const;
  double seconds() const;

  const bool has_bar_;
  const Clock::time_point began_ = Clock::now();
  std::optional<Clock::time_point> drawn_;  // While the bar is on the screen.
  method::BatchTally tally_;
  std::string refusal_;  // The first.
};

}  // namespace tenon::cli
