// Arguments and variables as exec takes them.
#pragma once

#include <span>
#include <vector>

#include "protocol/types/environment.hpp"

namespace tenon {

// As NAME=value.
inline std::vector<std::string> assignments(const Environment& environment) {
  std::vector<std::string> all;
  all.reserve(environment.size());
  for (const auto& [name, value] : environment) all.emplace_back(name).append("=").append(value);
  return all;
}

// Views of the strings, and a null.
inline std::vector<char*> c_strings(std::span<const std::string> strings) {
  std::vector<char*> all;
  all.reserve(strings.size() + 1);
  for (const std::string& each : strings) all.push_back(const_cast<char*>(each.c_str()));
  all.push_back(nullptr);
  return all;
}

}  // namespace tenon
