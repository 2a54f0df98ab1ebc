#include "tools/workspace/index.hpp"

#include <thread>

#include <malloc.h>

#include "tools/workspace/index_tree.hpp"

namespace tenon::tools {

std::shared_ptr<Index> Index::of(const fs::path& root, const UserFolders& user) {
  static std::mutex mutex;
  static std::map<fs::path, std::weak_ptr<Index>> all;
  const std::scoped_lock lock(mutex);
  std::erase_if(all, [](const auto& each) { return each.second.expired(); });
  std::shared_ptr<Index> index = all[root].lock();
  if (!index) all[root] = index = std::make_shared<Index>(root, user);
  return index;
}

Index::Index(const fs::path& root, const UserFolders& user) : tree_(std::make_unique<Tree>(root, user)) {}

// The kernel takes many milliseconds to end a watcher, and the last holder may be the event loop.
Index::~Index() {
  if (tree_->generation == 0) return;
  std::thread([tree = std::move(tree_), kept = std::move(kept_)]() mutable {
    tree.reset();
    if (!std::exchange(kept, {}).empty()) ::malloc_trim(0);
  }).detach();
}

bool Index::list(std::string_view folder, const std::function<void(const Entry&)>& visit) {
  const std::scoped_lock lock(mutex_);
  tree_->refresh();
  tree_->list(fs::path(folder) / "", visit);
  return tree_->whole;
}

std::uint64_t Index::generation() {
  const std::scoped_lock lock(mutex_);
  tree_->refresh();
  return tree_->generation;
}

std::uint64_t Index::revision() {
  const std::scoped_lock lock(mutex_);
  tree_->refresh();
  return tree_->revision;
}

bool Index::is_watched() {
  const std::scoped_lock lock(mutex_);
  return tree_->is_watched();
}

bool Index::follow(const std::function<void(const Entry&)>& visit) {
  const std::scoped_lock lock(mutex_);
  tree_->changes.reset();
  tree_->refresh();
  if (!tree_->whole) return false;
  tree_->list("", visit);
  tree_->changes.emplace();
  return true;
}

std::optional<Index::Changes> Index::take_changes() {
  const std::scoped_lock lock(mutex_);
  if (tree_->whole) tree_->refresh();
  if (!tree_->whole) tree_->changes.reset();
  return tree_->changes ? std::exchange(tree_->changes, Changes()) : std::nullopt;
}

void Index::unfollow() {
  const std::scoped_lock lock(mutex_);
  tree_->changes.reset();
}

}  // namespace tenon::tools
