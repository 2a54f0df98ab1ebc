#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

struct Ask {
  static constexpr std::string_view name = "ask";
  static constexpr std::string_view description =
      "Ask the user one question and wait. Only for a decision that matters and that you cannot settle yourself.";

  std::string question;
  Arg<std::optional<std::vector<std::string>>, "Answers to offer, best first"> choices;

  Intent intent() const;
  ToolResult run(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Ask, (), (question, choices))

}  // namespace tenon::tools
