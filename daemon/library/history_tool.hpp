#pragma once

#include "tools/tool.hpp"

namespace tenon::library {

struct HistoryTool {
  static constexpr std::string_view name = "history";
  static constexpr std::string_view description =
      "Search this project's earlier sessions for words, or read around a hit by session and entry.";

  std::optional<std::string> query;
  std::optional<std::string> session;
  std::optional<Seq> entry;
  Arg<std::optional<std::string>, "For the sessions below another folder"> folder;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(HistoryTool, (), (query, session, entry, folder))

}  // namespace tenon::library
