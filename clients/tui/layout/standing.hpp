// What holds for a session now, and the lines around the editor that show it.
#pragma once

#include <chrono>

#include "clients/tui/layout/text.hpp"
#include "protocol/types/events.hpp"
#include "protocol/types/session_methods.hpp"

namespace tenon::tui {

using Clock = std::chrono::steady_clock;

struct Standing {
  void update(Peek update, Clock::time_point now);
  void set_options(Peek list);
  const event::Option* option(std::string_view id) const;
  std::string value(std::string_view id) const;
  bool is_busy() const { return activity != event::Activity::idle; }

  std::string title, goal;
  event::Activity activity = event::Activity::idle;
  Clock::time_point busy_since;
  std::vector<event::Option> options;
  std::vector<event::Commands::Command> commands;
  std::vector<Todo> todos;
  std::vector<method::QueuedMessage> queue;
  std::size_t jobs = 0;
  std::int64_t window_used = 0, window_size = 0;
  Usage usage;
  std::optional<Clock::time_point> streaming_since;
  double tokens_per_second = 0;
};

std::string elapsed_text(Clock::duration time);

// The goal and the to-do list, in few rows.
Lines agenda(const Standing& standing, int most_todos);
Lines queue_lines(const Standing& standing);

// What matters least is dropped first when it is narrow. A `hint` takes the place of the figures.
Line status_line(const Standing& standing, std::string_view hint, int columns);

// What follows a turn. Nothing after a short one that went well.
Lines turn_footer(const TurnEnd& end, Clock::duration took);

}  // namespace tenon::tui
