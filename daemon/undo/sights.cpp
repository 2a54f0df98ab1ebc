#include "daemon/undo/sights.hpp"

#include <algorithm>

#include "daemon/undo/ledger.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::undo {

// True if the watch is new, so that a change may have gone unreported.
bool Sights::watch(Sight& sight, const std::string& path) {
  const auto [folder, is_new] = sight.folders.insert(path.substr(0, path.rfind('/') + 1));
  if (!is_new) return false;
  if (const tools::Watcher::Id id = watcher_.watch(*folder); id != tools::Watcher::none) folders_[id] = *folder;
  return true;
}

void Sights::reset(const std::string& session, const std::vector<SeenFile>& files) {
  const std::scoped_lock lock(mutex_);
  Sight& sight = sights_[session];
  const Sight old = std::exchange(sight, {});
  sight.news = old.news;
  for (const auto& [path, seen] : files) {
    const auto known = old.files.find(path);
    sight.files[path] = known != old.files.end() && known->second.seen == seen ? known->second : File{seen};
    sight.stirred.insert(path);
    watch(sight, path);
  }
}

void Sights::add(const std::string& session, const std::vector<SeenFile>& files) {
  const std::scoped_lock lock(mutex_);
  Sight& sight = sights_[session];
  for (const auto& [path, seen] : files) {
    sight.files[path] = {seen};
    sight.news.erase(path);
    if (watch(sight, path)) sight.stirred.insert(path);
  }
}

void Sights::user_saved(const std::string& path) {
  const std::scoped_lock lock(mutex_);
  for (auto& [session, sight] : sights_) {
    if (const auto found = sight.files.find(path); found != sight.files.end()) {
      found->second.saved = true;
      sight.stirred.insert(path);
    }
  }
}

void Sights::forget(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  sights_.erase(session);
  std::erase_if(folders_, [this](const auto& watch) {
    if (std::ranges::any_of(sights_, [&](const auto& each) { return each.second.folders.contains(watch.second); })) {
      return false;
    }
    watcher_.forget(watch.first);
    return true;
  });
}

void Sights::drain() {
  const bool all_reported = watcher_.drain([this](tools::Watcher::Id id, std::string_view name) {
    const auto folder = folders_.find(id);
    if (folder == folders_.end()) return;
    const std::string path = folder->second + std::string(name);
    for (auto& [session, sight] : sights_) {
      if (sight.files.contains(path)) sight.stirred.insert(path);
      if (name.empty()) sight.folders.erase(path);
    }
    if (name.empty()) folders_.erase(folder);
  });
  if (all_reported) return;
  for (auto& [session, sight] : sights_) {
    for (const auto& [path, file] : sight.files) sight.stirred.insert(path);
  }
}

bool Sights::stirred(const std::string& session) {
  const std::unique_lock lock(mutex_, std::try_to_lock);
  if (!lock) return true;
  const auto found = sights_.find(session);
  if (found == sights_.end()) return false;
  drain();
  return !found->second.stirred.empty() || !found->second.news.empty();
}

void Sights::check(const std::string& session, bool own) {
  std::unique_lock lock(mutex_);
  if (!sights_.contains(session)) return;
  drain();
  for (const std::string& path : std::exchange(sights_[session].stirred, {})) {
    if (tools::buffers().find(path)) continue;  // The model sees the editor's text.
    File file = sights_[session].files[path];
    watch(sights_[session], path);
    lock.unlock();
    bool is_news = false;
    if (!file.stamp.exists() || !file.stamp.vouches_for(look(path, -1).stamp)) {
      const Found found = look(path, largest_file);
      const std::string& now = found.version.hash;
      const bool differed = std::exchange(file.differs, now != file.seen);
      is_news = (file.differs || differed) && Ledger(store_, session).is_news(path, file.seen, now) && file.differs;
      file.stamp = found.stamp;
    }
    lock.lock();
    Sight& sight = sights_[session];
    if (const auto found = sight.files.find(path); found != sight.files.end() && found->second.seen == file.seen) {
      if (const bool saved = std::exchange(file.saved, false); is_news && (saved || !own)) sight.news.insert(path);
      if (!file.differs) sight.news.erase(path);
      found->second = std::move(file);
    }
  }
}

std::set<std::string> Sights::take_news(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  const auto found = sights_.find(session);
  return found == sights_.end() ? std::set<std::string>() : std::exchange(found->second.news, {});
}

}  // namespace tenon::undo
