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

std::string Namer::name_for(std::string_view own) {
  const std::string plain = safe_name(own);
  int& uses = uses_[lowercase(plain)];
  if (++uses == 1) return prefix_ + plain;
  for (;; ++uses) {
    const std::string numbered = fmt::format("{}_{}", plain, uses);
    if (uses_.emplace(lowercase(numbered), 1).second) return prefix_ + numbered;
  }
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
