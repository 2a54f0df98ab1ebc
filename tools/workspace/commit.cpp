#include "tools/workspace/commit.hpp"

#include <algorithm>
#include <cerrno>
#include <condition_variable>
#include <list>
#include <mutex>
#include <set>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/workspace/draft.hpp"
#include "tools/workspace/journal.hpp"

namespace tenon::tools {
namespace {

bool holds(const fs::path& path, const std::optional<std::string>& bytes) {
  try {
    return read_file(path, bytes ? bytes->size() : 0) == bytes;
  } catch (const Error&) {
    return false;
  }
}

// Folders made for new files. Those that are still empty at the end are removed.
class NewFolders {
 public:
  NewFolders() = default;
  NewFolders(const NewFolders&) = delete;
  NewFolders& operator=(const NewFolders&) = delete;
  ~NewFolders() {
    for (; !made_.empty(); made_.pop_back()) ::rmdir(made_.back().c_str());
  }

  void make(const fs::path& folder, mode_t umask) {
    struct stat status{};
    if (::stat(folder.c_str(), &status) == 0) return;
    make(folder.parent_path(), umask);
    if (::mkdir(folder.c_str(), 0700) != 0) {
      if (errno == EEXIST) return;
      throw_errno("Cannot make the folder " + folder.string());
    }
    made_.push_back(folder);
    if (::stat(folder.c_str(), &status) == 0) ::chmod(folder.c_str(), (status.st_mode & S_ISGID) | (0777 & ~umask));
  }

 private:
  std::vector<fs::path> made_;
};

// One change. Making it does all that takes time or space, and changes nothing yet.
class Step {
 public:
  Step(const FileChange& change, mode_t new_mode, Journal& journal)
      : change_(change), mode_(new_mode), journal_(journal) {
    struct stat status{};
    const bool exists = change.before && ::stat(change.path.c_str(), &status) == 0;
    if (exists) {
      check_writable(change.path);
      mode_ = status.st_mode & 07777;
    }
    if (change.after && !(exists && status.st_nlink > 1)) {
      draft_ = Draft::make(change.path, *change.after, mode_, exists ? &status : nullptr);
    }
  }

  // What may still fail for lack of space goes first, and removals last.
  int rank() const { return !change_.after ? 2 : draft_ ? 1 : 0; }

  void take() {
    if (!holds(change_.path, change_.before)) {
      throw Error(change_.path.string() + " changed while it was being written. Read it again.");
    }
    if (!change_.after) {
      if (::unlink(change_.path.c_str()) != 0) throw_errno("Cannot remove " + change_.path.string());
    } else if (!draft_ || !draft_->publish()) {
      journal_.add_contents();
      in_place_ = true;
      overwrite(*change_.after);
    }
    taken_ = true;
  }

  // Returns what the model must be told if that fails.
  std::string take_back() {
    if (!taken_ && !in_place_) return "";
    try {
      if (taken_) {
        const FileChange back{change_.path, change_.after, change_.before};
        Step(back, mode_, journal_).take();
      } else {
        overwrite(change_.before.value_or(""));
      }
    } catch (const Error& error) {
      if (!holds(change_.path, change_.before)) return fmt::format("\nIt could not be taken back: {}", error.what());
    }
    return "";
  }

 private:
  // For a file that no other can stand in for: it has further names, say, or another owner.
  void overwrite(std::string_view bytes) const {
    const Fd file(::open(change_.path.c_str(), O_WRONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK));
    if (!file || !write_all(file.get(), bytes) || ::ftruncate(file.get(), std::ssize(bytes)) != 0 ||
        ::fsync(file.get()) != 0) {
      throw_errno("Cannot write " + change_.path.string());
    }
    if ((mode_ & (S_ISUID | S_ISGID)) != 0) ::fchmod(file.get(), mode_);  // Writing clears these.
  }

  const FileChange& change_;
  mode_t mode_;
  Journal& journal_;
  std::unique_ptr<Draft> draft_;
  bool in_place_ = false;
  bool taken_ = false;
};

struct HeldFiles {
  std::mutex mutex;
  std::condition_variable released;
  std::set<std::string> keys;
};

HeldFiles& held_files() {
  static HeldFiles held;
  return held;
}

}  // namespace

void commit(std::span<const FileChange> changes, mode_t umask, Witness* witness) {
  if (witness != nullptr) return witness->attend(changes, [&] { commit(changes, umask); });
  Journal journal(changes);
  NewFolders folders;
  std::list<Step> steps;
  try {
    for (const FileChange& change : changes) {
      if (change.before == change.after) continue;
      if (!change.before) folders.make(change.path.parent_path(), umask);
      steps.emplace_back(change, change.mode.value_or(0666 & ~umask), journal);
    }
    steps.sort([](const Step& a, const Step& b) { return a.rank() < b.rank(); });
    if (steps.size() > 1) journal.add_contents();
    for (Step& step : steps) step.take();
  } catch (const std::exception& error) {
    std::string trouble;
    for (auto step = steps.rbegin(); step != steps.rend(); ++step) trouble += step->take_back();
    throw Error(error.what() + (trouble.empty() ? "\nNothing was changed." : trouble));
  }
}

void check_writable(const fs::path& path) {
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) return;
  if ((status.st_mode & S_IWUSR) == 0 || ::faccessat(AT_FDCWD, path.c_str(), W_OK, AT_EACCESS) != 0) {
    throw Error(path.string() + " is read-only. Leave it, or ask the user whether it may be made writable.");
  }
}

FileLocks::FileLocks(std::span<const fs::path> resolved) {
  for (const fs::path& path : resolved) {
    struct stat status{};
    const bool linked = ::stat(path.c_str(), &status) == 0 && status.st_nlink > 1;
    keys_.push_back(linked ? fmt::format("{}:{}", status.st_dev, status.st_ino) : path.string());
  }
  HeldFiles& held = held_files();
  std::unique_lock lock(held.mutex);
  held.released.wait(lock, [&] {
    return std::ranges::none_of(keys_, [&](const std::string& key) { return held.keys.contains(key); });
  });
  held.keys.insert(keys_.begin(), keys_.end());
}

FileLocks::~FileLocks() {
  HeldFiles& held = held_files();
  const std::scoped_lock lock(held.mutex);
  for (const std::string& key : keys_) held.keys.erase(key);
  held.released.notify_all();
}

}  // namespace tenon::tools
