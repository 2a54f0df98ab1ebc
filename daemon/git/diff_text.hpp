#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace tenon::git {

// A diff as git prints it, without the files of which either name `is_withheld`. Names are from the top of the work
// tree. No I/O.
std::string without_files(std::string_view diff, const std::function<bool(const std::string&)>& is_withheld);

}  // namespace tenon::git
