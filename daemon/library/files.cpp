#include "daemon/library/files.hpp"

#include <algorithm>
#include <cstdio>

#include <fcntl.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::library {

std::int64_t make_file(const fs::path& path, const std::function<void(const fs::path& draft, int fd)>& fill) {
  if (!path.is_absolute()) throw BadInput("path must be absolute");
  std::error_code error;
  const auto refuse_existing = [&] {
    if (fs::exists(fs::symlink_status(path, error))) {
      throw Error(path.string() + " exists already. Remove it, or choose another name.");
    }
  };
  refuse_existing();
  const fs::path draft = path.parent_path() / (".tenon-" + random_id());
  const Fd file(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (!file) throw_errno("cannot write " + path.string());
  try {
    fill(draft, file.get());
    refuse_existing();
    if (::fsync(file.get()) != 0 || ::rename(draft.c_str(), path.c_str()) != 0) {
      throw_errno("cannot write " + path.string());
    }
  } catch (...) {
    fs::remove(draft, error);
    throw;
  }
  return ::lseek(file.get(), 0, SEEK_END);
}

void blank_log_lines(const fs::path& logs, const std::vector<std::string>& sessions) {
  if (sessions.empty()) return;
  std::error_code no_logs;
  for (const auto& each : fs::directory_iterator(logs, no_logs)) {
    if (each.path().extension() != ".log" || !each.is_regular_file()) continue;
    const Fd file(::open(each.path().c_str(), O_RDWR | O_CLOEXEC));
    if (!file) continue;  // Rotated away.
    const std::string text = read_all(file.get(), each.path().native(), std::size_t{1} << 30);
    for (const std::string& session : sessions) {
      const std::string label = "session " + session;
      for (std::size_t at = 0; (at = text.find(label, at)) != std::string::npos;) {
        at += label.size();
        const std::string blank(std::min(text.find('\n', at), text.size()) - at, ' ');
        if (::pwrite(file.get(), blank.data(), blank.size(), static_cast<off_t>(at)) < 0) {
          throw_errno("cannot clear " + each.path().string());
        }
      }
    }
  }
}

}  // namespace tenon::library
