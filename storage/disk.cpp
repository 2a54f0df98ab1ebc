#include "storage/disk.hpp"

#include <algorithm>
#include <array>
#include <atomic>

#include <fmt/format.h>
#include <sqlite3.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

constexpr std::array<std::pair<std::uint32_t, std::string_view>, 9> network_file_systems{{
    {0x6969, "NFS"},
    {0x517B, "SMB"},
    {0xFE534D42, "SMB"},
    {0xFF534D42, "SMB"},
    {0x5346414F, "AFS"},
    {0x6B414653, "AFS"},
    {0x00C36400, "Ceph"},
    {0x0BD00BD0, "Lustre"},
    {0x47504653, "GPFS"},
}};

// The layout of pages is that of https://sqlite.org/fileformat2.html.
constexpr int page_size = 4096;
constexpr int pages_per_pointer_map = page_size / 5 + 1;
// Other pages than a b-tree's start with a page number. In a file below this size its first byte is no b-tree type.
constexpr sqlite3_int64 largest_wiped_file = sqlite3_int64{page_size} << 24;

using Page = std::array<unsigned char, page_size>;

// From the end of a b-tree page's cell pointers to its first cell. False if there was nothing to clear.
bool clear_gap(Page& page) {
  const bool is_leaf = page[0] == 10 || page[0] == 13;
  if (!is_leaf && page[0] != 2 && page[0] != 5) return false;
  const int from = (is_leaf ? 8 : 12) + 2 * (page[3] << 8 | page[4]);
  const int to = page[5] << 8 | page[6];
  if (from >= to || to > page_size) return false;
  std::fill(page.begin() + from, page.begin() + to, 0);
  return true;
}

// The system's own methods for files, but for one.
struct Methods : sqlite3_io_methods {
  const sqlite3_io_methods* plain;
};

int write_wiped(sqlite3_file* file, const void* data, int size, sqlite3_int64 offset) {
  const sqlite3_io_methods& plain = *static_cast<const Methods*>(file->pMethods)->plain;
  if (size == page_size && offset % page_size == 0 && (offset / page_size - 1) % pages_per_pointer_map != 0) {
    Page page;
    std::copy_n(static_cast<const unsigned char*>(data), page_size, page.begin());
    sqlite3_int64 file_size = 0;
    if (clear_gap(page) && plain.xFileSize(file, &file_size) == SQLITE_OK && file_size < largest_wiped_file) {
      return plain.xWrite(file, page.data(), size, offset);
    }
  }
  return plain.xWrite(file, data, size, offset);
}

// The log that was opened last, if that made it: nobody else has written to it.
std::atomic<sqlite3_file*> unused_log;

// SQLite syncs a log's header so that an earlier log's frames cannot pass for the new one's. A new file has none, so a
// daemon's first request need not wait for the disk. A checkpoint still syncs the log, and its folder, first.
int sync_unless_unused(sqlite3_file* log, int flags) {
  constexpr sqlite3_int64 header_size = 32;
  const sqlite3_io_methods& plain = *static_cast<const Methods*>(log->pMethods)->plain;
  sqlite3_int64 size = 0;
  const bool is_unused = unused_log.exchange(nullptr) == log && plain.xFileSize(log, &size) == SQLITE_OK;
  return is_unused && size == header_size ? SQLITE_OK : plain.xSync(log, flags);
}

template <auto method, auto ours>
void replace_method(sqlite3_file* file) {
  static const Methods methods = [&] {
    Methods changed{*file->pMethods, file->pMethods};
    changed.*method = ours;
    return changed;
  }();
  if (file->pMethods == methods.plain) file->pMethods = &methods;
}

int open_ours(sqlite3_vfs* /*ours*/, const char* name, sqlite3_file* file, int flags, int* flags_out) {
  static sqlite3_vfs* const system = sqlite3_vfs_find(nullptr);
  const bool is_log = (flags & SQLITE_OPEN_WAL) != 0;
  if (is_log) unused_log = ::access(name, F_OK) == 0 ? nullptr : file;
  const int status = system->xOpen(system, name, file, flags, flags_out);
  if (status != SQLITE_OK) return status;
  if (is_log) replace_method<&sqlite3_io_methods::xSync, sync_unless_unused>(file);
  if ((flags & SQLITE_OPEN_MAIN_DB) != 0) replace_method<&sqlite3_io_methods::xWrite, write_wiped>(file);
  return status;
}

}  // namespace

std::uint32_t file_system_of(const fs::path& folder) {
  struct statfs status{};
  return ::statfs(folder.c_str(), &status) == 0 ? static_cast<std::uint32_t>(status.f_type) : 0;
}

void refuse_network(const fs::path& folder, std::uint32_t file_system) {
  for (const auto& [type, name] : network_file_systems) {
    if (type != file_system) continue;
    throw Error(
        fmt::format("{} is on a network file system ({}), where sessions cannot be stored safely. "
                    "Set XDG_DATA_HOME or TENON_HOME to a folder on a local disk.",
                    folder.native(), name));
  }
}

const char* wiping_vfs() {
  static const char* const name = [] {
    static sqlite3_vfs vfs = *sqlite3_vfs_find(nullptr);
    vfs.zName = "tenon";
    vfs.xOpen = open_ours;
    sqlite3_vfs_register(&vfs, 0);
    return vfs.zName;
  }();
  return name;
}

}  // namespace tenon::storage
