#pragma once

#include "storage/store.hpp"

namespace tenon::library {

// What a session in this folder starts by remembering, in at most `limit` bytes. Empty if there is nothing.
std::string memory_digest(storage::Store& store, const std::string& cwd, std::size_t limit);

}  // namespace tenon::library
