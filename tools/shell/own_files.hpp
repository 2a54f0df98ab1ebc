#pragma once

#include <ctime>
#include <map>
#include <memory>
#include <mutex>

#include "protocol/types/fd.hpp"
#include "tools/workspace/stamp.hpp"

namespace tenon::tools {

// Files with secret names that confined commands have made, such as a test's key. They hold nothing that a command did
// not have, so they need no mask until somebody else changes them. Any thread may use it.
class OwnFiles {
 public:
  bool has(const fs::path& path);

  // Of one command. What it made counts once it has ended.
  class Maker {
   public:
    explicit Maker(std::shared_ptr<OwnFiles> files) : files_(std::move(files)) {}
    Maker(const Maker&) = delete;
    Maker& operator=(const Maker&) = delete;
    ~Maker();

    void is_naming(const fs::path& path);

   private:
    std::shared_ptr<OwnFiles> files_;
    std::map<fs::path, std::time_t> named_;
  };

 private:
  std::mutex mutex_;
  std::map<fs::path, Stamp> stamps_;
};

}  // namespace tenon::tools
