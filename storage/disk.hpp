// What a database needs from the disk below it.
#pragma once

#include <cstdint>

#include "protocol/types/fd.hpp"

namespace tenon::storage {

// The type that statfs reports, or 0.
std::uint32_t file_system_of(const fs::path& folder);

// Throws Error for a network file system, where SQLite's locks and shared memory cannot be trusted.
void refuse_network(const fs::path& folder, std::uint32_t file_system);

// The name of a SQLite VFS that clears the unused middle of each page on its way into the database file.
// Rows that SQLite moves between pages leave copies there, which `secure_delete` misses.
const char* wiping_vfs();

}  // namespace tenon::storage
