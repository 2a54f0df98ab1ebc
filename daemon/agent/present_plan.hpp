#pragma once

#include "tools/tool.hpp"

namespace tenon::agent {

// The way out of plan mode.
struct PresentPlan {
  static constexpr std::string_view name = "present_plan";
  static constexpr std::string_view description = "In plan mode only: ask the user to approve your plan.";

  std::string plan;
  Arg<std::optional<std::vector<std::string>>, "They become the to-do list"> steps;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(PresentPlan, (), (plan, steps))

}  // namespace tenon::agent
