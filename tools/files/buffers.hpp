#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include "tools/workspace/stamp.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {

// It counts while it lives. Never locked here, or a worker might come to destroy it.
using EditorId = std::weak_ptr<const void>;

// A file with unsaved changes in an editor.
struct Buffer {
  EditorId editor;
  std::optional<std::string> text;  // Not every editor gives it.
  // Blocks. False if the editor no longer has the old text. Throws Error if it does not answer.
  std::function<bool(const std::string& old_text, const std::string& new_text)> replace;
  Stamp disk;  // Of the file, when it came to be unsaved.
};

// What every session's file tools know of editors. Any thread may use it. Paths have their links resolved.
class Buffers {
 public:
  void put(const fs::path& path, Buffer buffer);
  void drop(const fs::path& path, const EditorId& editor);

  // The latest, where several editors have one. Null if there is none.
  std::shared_ptr<const Buffer> find(const fs::path& path);
  std::vector<fs::path> paths_of(const EditorId& editor);
  std::map<fs::path, Stamp> stamps_in(const fs::path& folder);  // Of the files that have one, as they are on disk now.

  // Blocks. Throws Error, in words for the model, unless the editor has done it.
  void replace(const fs::path& path, const std::string& name, const std::string& old_text, const std::string& new_text);

  // For whoever may have changed files on disk, on a worker. It calls what `listen` was given.
  void files_changed();
  void listen(std::function<void()> listener);

 private:
  void forget_closed_editors();

  std::mutex mutex_;
  std::multimap<fs::path, std::shared_ptr<const Buffer>> buffers_;
  std::function<void()> listener_;
};

Buffers& buffers();

// A file as the user sees it.
struct Current : Loaded {
  enum class Unsaved : char { no, shown, unknown } unsaved = Unsaved::no;
  bool disk_moved = false;  // The file has changed beneath the text that is shown.
};
Current load_current(const Workspace& workspace, const fs::path& resolved);

}  // namespace tenon::tools
