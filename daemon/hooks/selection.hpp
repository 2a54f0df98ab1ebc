// Which hooks an event is for.
#pragma once

#include <chrono>
#include <functional>

#include "daemon/config/config.hpp"

namespace tenon::hooks {

using config::Hook;

struct Selected : Hook {
  int height = 0;  // How far above the session's folder the one is whose settings name it.

  fs::path folder_above(fs::path folder) const;
};

struct Event {
  std::string_view name;
  json::object fields;                         // Beside those that every hook gets.
  std::string subject;                         // What a matcher is held against. If it is empty, none is.
  std::vector<std::string> aliases;            // A matcher of plain names may also have one of these.
  std::function<bool(const Selected&)> meets;  // Its condition. Only a tool's events have this. It may block.
};

// Of hooks that are alike, only the first.
std::vector<Selected> select(const config::Config& config, const Event& event);

// Why it never runs, as a clause, or nothing.
std::string problem_with(const Hook& hook);

// Whether a hook can hold back what the event is about, or at least object to it.
bool can_block(std::string_view event);

std::chrono::duration<double> time_limit_of(const Hook& hook);

// As in: Stop hook `make lint`
std::string title_of(const Hook& hook);

}  // namespace tenon::hooks
