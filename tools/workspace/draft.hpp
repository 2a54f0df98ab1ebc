#pragma once

#include <memory>
#include <string_view>

#include <sys/stat.h>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

// A file's next version, whole and on disk, but without a name where the file system allows: a crash leaves no trace.
class Draft {
 public:
  // `old` is the status of the file to replace, if any. Returns null if no new file could be just like that one.
  // Throws Error.
  static std::unique_ptr<Draft> make(const fs::path& target, std::string_view bytes, mode_t mode,
                                     const struct stat* old);

  // Removes what a crash left of a draft for `target`, in the moments when it had a name.
  static void remove_abandoned(const fs::path& target);

  Draft(fs::path target, bool replaces);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  // Gives it the target's name in one step. Returns false if the target is a mount point. Throws Error.
  bool publish();

 private:
  bool open();
  [[noreturn]] void fail() const;

  fs::path target_;
  fs::path temporary_;
  Fd file_;
  bool replaces_;
  bool named_ = false;
};

}  // namespace tenon::tools
