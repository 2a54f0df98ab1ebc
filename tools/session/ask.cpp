#include "tools/session/ask.hpp"

#include "protocol/types/text.hpp"

namespace tenon::tools {

Intent Ask::intent() const {
  if (trim(question).empty()) throw BadInput("question is empty");
  return {ToolKind::other, "Ask: " + summary(question, 100)};
}

ToolResult Ask::run(Context& context) const {
  const auto answer = context.host.ask(question, choices->value_or(std::vector<std::string>()));
  if (answer) return ToolResult::ok("The user answered: " + *answer);
  return ToolResult::ok("No answer is available. Go on with your best judgement, and say what you assumed.");
}

}  // namespace tenon::tools
