// Notices a turn that gets nowhere. No I/O.
#pragma once

#include <chrono>
#include <map>
#include <set>

#include "tools/tool.hpp"

namespace tenon::agent {

// What a call came to.
struct Outcome {
  std::string tool;
  tools::Intent intent;
  std::string signature;  // The same for the same call with the same result.
  std::optional<std::string> failure;
  bool waited = false;  // It went well and took its time, as in polling.
};

Outcome outcome_of(const ToolCall& call, const tools::Intent& intent, const ToolResult& result,
                   std::chrono::steady_clock::duration took);

class Runaways {
 public:
  struct Finding {
    std::string summary;
    bool pauses = false;  // Else it is the last warning, for the model.
  };

  // Takes the calls of one reply.
  std::optional<Finding> after(const std::vector<Outcome>& outcomes);

  // What the turn has done, such as "read 12, bash 3 (2 failed)".
  std::string tally() const;

  // The user has had a say, so all counting starts again.
  void forgive();

 private:
  struct Trouble {
    int failures = 0;
    std::set<std::string> tools;
  };
  struct Count {
    int calls = 0;
    int failed = 0;
  };

  std::optional<Finding> repeated(const std::vector<Outcome>& outcomes);
  std::optional<Finding> troubled(const std::vector<Outcome>& outcomes);

  std::set<std::string> seen_;               // Signatures.
  std::map<std::string, int> repeats_;       // Since the last call that brought something new.
  std::map<std::string, Trouble> troubles_;  // By path, since the file was last changed.
  std::map<std::string, Count> counts_;      // By tool.
};

}  // namespace tenon::agent
