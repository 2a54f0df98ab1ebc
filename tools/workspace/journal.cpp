// A journal is a list of fields, each its length and its bytes: the number of changes; for each its path, its mode and
// the nearest folder that existed; and then, perhaps, for each its bytes before and after.
#include "tools/workspace/journal.hpp"

#include <algorithm>
#include <cstring>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/draft.hpp"

namespace tenon::tools {
namespace {

using Field = std::optional<std::string>;

constexpr std::size_t any_size = std::size_t{1} << 40;
constexpr std::int64_t absent_field = -1;

fs::path journal_folder;

// Those that were written whole.
std::vector<Field> fields_in(std::string_view bytes) {
  std::vector<Field> fields;
  for (std::int64_t length = 0; bytes.size() >= sizeof length;) {
    std::memcpy(&length, bytes.data(), sizeof length);
    bytes.remove_prefix(sizeof length);
    if (length < absent_field || length > std::ssize(bytes)) break;
    fields.push_back(length == absent_field ? Field() : Field(bytes.substr(0, length)));
    bytes.remove_prefix(std::max<std::int64_t>(length, 0));
  }
  return fields;
}

// Whether a write in place, from either version to the other, could have left these bytes.
bool is_torn(const Field& now, const FileChange& change) {
  if (!now || !change.before || !change.after) return false;
  const std::string &before = *change.before, &after = *change.after;
  if (now->size() < std::min(before.size(), after.size())) return false;
  for (std::size_t at = 0; at < now->size(); ++at) {
    const auto agrees = [&](const std::string& version) { return at < version.size() && version[at] == (*now)[at]; };
    if (!agrees(before) && !agrees(after)) return false;
  }
  return true;
}

// A commit that was complete stays. So do its whole files if the user has since worked on any.
void take_back_unfinished(const std::vector<FileChange>& changes) {
  std::vector<FileChange> made, back;
  bool is_as_left = true;
  for (const FileChange& change : changes) {
    FileChange reverse{change.path, read_file(change.path, any_size), change.before, change.mode};
    if (reverse.before == change.after) {
      made.push_back(std::move(reverse));
    } else if (reverse.before == change.before || is_torn(reverse.before, change)) {
      back.push_back(std::move(reverse));
    } else {
      is_as_left = false;
    }
  }
  if (is_as_left && !back.empty()) back.insert(back.end(), made.begin(), made.end());
  commit(back, 077);
}

void mend_from(const fs::path& journal) {
  const std::vector<Field> fields = fields_in(read_file(journal, any_size).value_or(""));
  const auto text = [&](std::size_t index) { return fields[index].value_or(""); };
  const std::size_t count = fields.empty() ? 0 : std::stoul(text(0));
  const std::size_t contents = 1 + 3 * count;
  if (fields.size() < contents) return;

  std::vector<FileChange> changes;
  for (std::size_t n = 0; n < count; ++n) {
    const fs::path path = text(1 + 3 * n);
    Draft::remove_abandoned(path);
    if (fields.size() < contents + 2 * count || fields[contents + 2 * n] == fields[contents + 2 * n + 1]) continue;
    changes.push_back({path, fields[contents + 2 * n], fields[contents + 2 * n + 1],
                       static_cast<mode_t>(std::stoul(text(2 + 3 * n)))});
  }
  take_back_unfinished(changes);
  for (std::size_t n = 0; n < count; ++n) {
    fs::path folder = fs::path(text(1 + 3 * n)).parent_path();
    for (; folder.native().size() > text(3 + 3 * n).size(); folder = folder.parent_path()) ::rmdir(folder.c_str());
  }
}

}  // namespace

std::vector<std::string> Journal::open_folder(const fs::path& folder) {
  journal_folder.clear();  // Mending can be done again, so it needs no journal.
  std::vector<std::string> problems;
  std::error_code ignored;
  fs::create_directory(folder, ignored);
  for (const auto& journal : fs::directory_iterator(folder, ignored)) {
    try {
      mend_from(journal);
      fs::remove(journal);
    } catch (const std::exception& error) {
      problems.push_back(fmt::format("cannot take back the edit in {}: {}", journal.path().native(), error.what()));
    }
  }
  journal_folder = folder;
  return problems;
}

Journal::Journal(std::span<const FileChange> changes) : changes_(changes) {
  if (journal_folder.empty()) return;
  path_ = journal_folder / random_id();
  file_ = Fd(::open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  const auto add_names = [this](const FileChange& change) {
    struct stat status{};
    ::stat(change.path.c_str(), &status);
    fs::path folder = change.path.parent_path();
    while (folder.has_relative_path() && ::access(folder.c_str(), F_OK) != 0) folder = folder.parent_path();
    return add(change.path.native()) && add(std::to_string(status.st_mode & ALLPERMS)) && add(folder.native());
  };
  if (!add(std::to_string(changes.size())) || !std::ranges::all_of(changes, add_names)) file_.close();
}

Journal::~Journal() { ::unlink(path_.c_str()); }

void Journal::add_contents() {
  const auto add_both = [this](const FileChange& change) { return add(change.before) && add(change.after); };
  if (!std::ranges::all_of(changes_, add_both) && file_) ::unlink(path_.c_str());  // It would only take up room.
  file_.close();
}

bool Journal::add(const Field& field) const {
  const std::int64_t length = field ? std::ssize(*field) : absent_field;
  return file_ && write_all(file_.get(), {reinterpret_cast<const char*>(&length), sizeof length}) &&
         (!field || write_all(file_.get(), *field));
}

}  // namespace tenon::tools
