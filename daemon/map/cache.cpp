#include "daemon/map/cache.hpp"

#include <algorithm>
#include <mutex>

#include "protocol/types/text.hpp"

namespace tenon::map {
namespace {

constinit std::mutex opening;  // Two who turn on a new file's log at once would fail, not wait.

// Each project's folder has a link to the project. Once that has gone, so does the copy of its code.
void remove_orphans(const fs::path& all) {
  std::error_code ignored;
  for (const fs::directory_entry& folder : fs::directory_iterator(all, ignored)) {
    const bool is_gone = fs::status(folder.path() / "project", ignored).type() == fs::file_type::not_found;
    if (is_gone) fs::remove_all(folder.path(), ignored);
  }
}

// SQLite takes a schema with a changed letter for another schema, and not for a damaged one.
bool tells_of_damage(std::string_view message, const fs::path& file) {
  if (message.starts_with(file.native() + " is damaged")) return true;
  const std::string start = "cannot use " + file.native();
  constexpr std::string_view signs[] = {"no such ", "column", "fts5 file format", "vtable", "option"};
  return message.starts_with(start) &&
         std::ranges::any_of(signs, [&](std::string_view sign) { return message.find(sign, start.size()) != npos; });
}

}  // namespace

Cache::Cache(const Home& home, fs::path root, std::string_view name, const char* schema)
    : root_(std::move(root)), file_(home.data / "code" / fingerprint(root_.native()) / name), schema_(schema) {}

bool Cache::exists() const {
  std::error_code ignored;
  return fs::exists(file_, ignored);
}

storage::Database Cache::open() const {
  const std::scoped_lock lock(opening);
  if (const fs::path folder = file_.parent_path(); !exists()) {
    make_private_folder(folder.parent_path());
    remove_orphans(folder.parent_path());
    make_private_folder(folder);
    std::error_code is_there;
    fs::create_directory_symlink(root_, folder / "project", is_there);
  }
  storage::Database database(file_);
  database.run_script(std::string("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;") + schema_);
  return database;
}

bool Cache::discard_if_damaged(const Error& error) const {
  if (!tells_of_damage(error.what(), file_)) return false;
  const std::scoped_lock lock(opening);
  std::error_code ignored;
  for (const char* ending : {"-wal", "-shm", ""}) fs::remove(file_.native() + ending, ignored);
  return true;
}

}  // namespace tenon::map
