#include "tools/mcp/names.hpp"

#include <algorithm>
#include <vector>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"

namespace tenon::tools::mcp {

std::string safe_name(std::string_view name) {
  std::string safe(name);
  std::ranges::replace_if(safe, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
  return safe;
}

std::string prefix_of(std::string_view server) {
  std::string middle = '_' + safe_name(server) + '_';
  const auto doubled = std::ranges::unique(middle, [](char a, char b) { return a == '_' && b == '_'; });
  middle.erase(doubled.begin(), doubled.end());
  return fmt::format("mcp_{}_", middle == "_" ? "_-_" : middle);
}

std::string title_of(std::string_view tool, const json::object& arguments) {
  std::string title(tool.substr(std::string_view("mcp__").size()));
  if (const std::size_t gap = title.find("__"); gap != npos) title.replace(gap, 2, ": ");
  std::vector<std::string> shown;
  for (const auto& each : arguments) {
    shown.push_back(fmt::format("{}: {}", std::string_view(each.key()), summary(serialize(each.value()), 60)));
  }
  return summary(shown.empty() ? title : fmt::format("{} ({})", title, fmt::join(shown, ", ")), 160);
}

}  // namespace tenon::tools::mcp
