// What a hook's exit status and output mean. No I/O.
#pragma once

#include "daemon/hooks/selection.hpp"
#include "tools/shell/program.hpp"

namespace tenon::hooks {

// Of several, the last counts.
enum class Decision : char { none, allow, ask, deny };

struct Answer {
  Decision decision = Decision::none;
  std::string reason;                 // Of an `ask` or a `deny`.
  std::optional<json::object> input;  // In place of the tool's.
  std::optional<std::string> output;  // The same.
  std::optional<std::string> halt;    // Why the turn must end.
  std::vector<std::string> context;   // For the model.
  std::vector<std::string> notices;   // For the user.

  // Takes in that of a later hook for the same event.
  void add(Answer later);
};

Answer answer_of(const Hook& hook, const tools::Exit& exit);

// From what `env -0` prints before and after a script, with a NUL between: the variables that the script has set.
std::map<std::string, std::string> variables_set_in(std::string_view listings);

}  // namespace tenon::hooks
