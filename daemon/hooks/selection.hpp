// Which hooks an event is for.
#pragma once

#include <chrono>
#include <functional>

#include "daemon/config/config.hpp"

namespace tenon::hooks {

using config::Hook;

struct Event {
  std::string_view name;
  json::object fields;                                      // Beside those that every hook gets.
  std::string subject;                                      // What a matcher is held against. If it is empty, none is.
  std::vector<std::string> aliases;                         // A matcher of plain names may also have one of these.
  std::function<bool(const std::string& condition)> meets;  // Only a tool's events have one. It may block.
};

// Of hooks that are alike, only the first.
std::vector<Hook> select(const std::vector<Hook>& hooks, const Event& event);

// Why it never runs, as a clause, or nothing.
std::string problem_with(const Hook& hook);

// Whether a hook can hold back what the event is about, or at least object to it.
bool can_block(std::string_view event);

std::chrono::duration<double> time_limit_of(const Hook& hook);

// As in: Stop hook `make lint`
std::string title_of(const Hook& hook);

}  // namespace tenon::hooks
