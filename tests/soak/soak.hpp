// What the tests of reliability share.
#pragma once

#include <random>

#include "../e2e/lasting.hpp"
#include "../e2e/undo.hpp"
#include "tests/support/basics/patience.hpp"

namespace tenon::test {

// `full` with TENON_FULL=1, unless sanitizers slow everything down.
int amount(int quick, int full);

// From TENON_SEED, which is 1 by default.
std::mt19937 seeded_random();

std::vector<pid_t> children_of(pid_t parent);

// The answer to a query for one value.
std::string ask_database(const fs::path& file, const char* sql);
void expect_intact_stores(const Sandbox& box);

// Gives the planned replies, and then says "Done.".
class PlannedModel {
 public:
  void plan(const std::vector<Reply>& steps);
  TurnEnded turn(Client& client, std::string_view text, const std::vector<Reply>& steps);

 private:
  Reply next();

  std::mutex mutex_;
  std::deque<Reply> steps_;

 public:
  const ScriptedModel server{[this](const Request&) { return next(); }};
};

}  // namespace tenon::test
