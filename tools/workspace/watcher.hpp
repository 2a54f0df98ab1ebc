// The system's reports of changes in folders. They wait in the kernel until they are asked for, so no thread runs.
#pragma once

#include <functional>
#include <set>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

// For one thread at a time.
class Watcher {
 public:
  using Id = int;
  static constexpr Id none = -1;

  // Whether it is on a file system that other machines, or a virtual machine's host, change unseen.
  static bool may_miss_changes_in(const std::string& folder);

  // A folder has one id, whatever it is called. None where changes could be missed: on a network's file system, say,
  // or past the system's limit, of which half is left to other programs.
  Id watch(const std::string& folder);
  void forget(Id id);

  // Gives each name that changed in a folder, or an empty one if the folder is watched no more.
  // False if reports were lost.
  bool drain(const std::function<void(Id, std::string_view name)>& visit);

 private:
  Fd queue_;
  std::set<Id> ids_;
};

}  // namespace tenon::tools
