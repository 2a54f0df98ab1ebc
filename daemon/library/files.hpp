#pragma once

#include <functional>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::library {

// Makes a file for its owner alone, whole or not at all, and never in place of another. `fill` gets a temporary one.
// Returns its size. Throws BadInput and Error.
std::int64_t make_file(const fs::path& path, const std::function<void(const fs::path& draft, int fd)>& fill);

// Overwrites what the daemon's logs say about these sessions, as a provider's error may quote a prompt.
void blank_log_lines(const fs::path& logs, const std::vector<std::string>& sessions);

}  // namespace tenon::library
