#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <mutex>

#include "daemon/session/secrets.hpp"

namespace tenon::undo {

// The keys of each project's latest turn. tenon writes them nowhere, so undo keeps no copy of a file that holds one.
// For any thread.
class KnownKeys {
 public:
  void set(const std::string& root, const session::Secrets& secrets) {
    const std::scoped_lock lock(mutex_);
    const auto next = std::make_shared<All>(*all_);
    (*next)[root] = secrets;
    all_ = next;
  }

  void erase(const std::string& root) {
    const std::scoped_lock lock(mutex_);
    const auto next = std::make_shared<All>(*all_);
    next->erase(root);
    all_ = next;
  }

  bool are_in(std::string_view bytes) const {
    std::unique_lock lock(mutex_);
    const std::shared_ptr<const All> all = all_;
    lock.unlock();
    return std::ranges::any_of(*all, [&](const auto& each) { return each.second.are_in(bytes); });
  }

 private:
  using All = std::map<std::string, session::Secrets>;

  mutable std::mutex mutex_;
  std::shared_ptr<const All> all_ = std::make_shared<All>();
};

}  // namespace tenon::undo
