#pragma once

#include <map>
#include <string>
#include <string_view>

namespace tenon {

// A process's variables. Every session has its client's; the daemon's own never stand in for them.
using Environment = std::map<std::string, std::string, std::less<>>;

Environment current_environment();

// Empty if it is not set.
std::string variable(const Environment& environment, std::string_view name);

}  // namespace tenon
