#pragma once

#include <map>

#include "daemon/undo/store.hpp"
#include "protocol/types/conversation.hpp"
#include "tools/workspace/watcher.hpp"

namespace tenon::undo {

// Watches the files that each session's model has read, wherever they are. For workers, but for `stirred`.
class Sights {
 public:
  explicit Sights(Store& store) : store_(store) {}

  // At the start of a turn. All count as stirred, as not every change is reported.
  void reset(const std::string& session, const std::vector<SeenFile>& files);
  void add(const std::string& session, const std::vector<SeenFile>& files);
  void user_saved(const std::string& path);  // Its next change is nobody's own.
  void forget(const std::string& session);

  // Whether `check` has anything to look at or to say. Never blocks.
  bool stirred(const std::string& session);

  // Looks at the stirred files. Their changes are news, unless they are the session's own.
  void check(const std::string& session, bool own);
  std::set<std::string> take_news(const std::string& session);

 private:
  struct File {
    std::string seen;    // The fingerprint that the model knows.
    tools::Stamp stamp;  // At the last check.
    bool differs = false;
    bool saved = false;  // By the user, since then.
  };
  struct Sight {
    std::map<std::string, File> files;
    std::set<std::string> folders, stirred, news;
  };

  void drain();
  bool watch(Sight& sight, const std::string& path);

  Store& store_;
  std::mutex mutex_;
  std::map<std::string, Sight> sights_;
  tools::Watcher watcher_;
  std::map<tools::Watcher::Id, std::string> folders_;  // Each ends in a slash.
};

}  // namespace tenon::undo
