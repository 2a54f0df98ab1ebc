#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace tenon::tools {

// One file of a zip archive, or nothing if it has none of that name in any letter case. Throws BadInput if the archive
// is damaged, or the file would unpack to more than `limit` bytes.
std::optional<std::string> unzip(std::string_view archive, std::string_view name, std::size_t limit);

}  // namespace tenon::tools
