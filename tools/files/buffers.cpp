#include "tools/files/buffers.hpp"

#include <algorithm>

#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"

namespace tenon::tools {
namespace {

bool is_of(const Buffer& buffer, const EditorId& editor) {
  return !buffer.editor.owner_before(editor) && !editor.owner_before(buffer.editor);
}

}  // namespace

void Buffers::put(const fs::path& path, Buffer buffer) {
  const std::shared_ptr<const Buffer> earlier = find(path);
  buffer.disk = earlier ? earlier->disk : Stamp::at(path);
  const EditorId editor = buffer.editor;
  auto shared = std::make_shared<const Buffer>(std::move(buffer));
  const std::scoped_lock lock(mutex_);
  const auto added = buffers_.emplace(path, std::move(shared));
  std::erase_if(buffers_, [&](const auto& each) {
    return each.first == path && &each != &*added && is_of(*each.second, editor);
  });
}

void Buffers::drop(const fs::path& path, const EditorId& editor) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(buffers_, [&](const auto& each) { return each.first == path && is_of(*each.second, editor); });
}

std::shared_ptr<const Buffer> Buffers::find(const fs::path& path) {
  const std::scoped_lock lock(mutex_);
  forget_closed_editors();
  const auto [first, end] = buffers_.equal_range(path);
  return first == end ? nullptr : std::prev(end)->second;
}

std::vector<fs::path> Buffers::paths_of(const EditorId& editor) {
  const std::scoped_lock lock(mutex_);
  std::vector<fs::path> paths;
  for (const auto& [path, buffer] : buffers_) {
    if (is_of(*buffer, editor)) paths.push_back(path);
  }
  return paths;
}

std::map<fs::path, Stamp> Buffers::stamps_in(const fs::path& folder) {
  std::map<fs::path, Stamp> stamps;
  std::unique_lock lock(mutex_);
  forget_closed_editors();
  for (const auto& [path, buffer] : buffers_) {
    if (is_inside(path, folder)) stamps[path];
  }
  lock.unlock();
  for (auto& [path, stamp] : stamps) stamp = Stamp::at(path);
  return stamps;
}

void Buffers::replace(const fs::path& path, const std::string& name, const std::string& old_text,
                      const std::string& new_text) {
  const std::shared_ptr<const Buffer> buffer = find(path);
  if (!buffer || buffer->text != old_text || !buffer->replace(old_text, new_text)) {
    throw Error(name + " changed in the user's editor just now, so nothing was done. Read it again.");
  }
  const std::scoped_lock lock(mutex_);
  for (auto& [key, held] : buffers_) {  // Unless the editor has reported a newer text.
    if (held == buffer)
      held = std::make_shared<const Buffer>(Buffer{buffer->editor, new_text, buffer->replace, buffer->disk});
  }
}

void Buffers::files_changed() {
  std::unique_lock lock(mutex_);
  forget_closed_editors();
  const std::function<void()> listener = listener_;
  lock.unlock();
  if (listener) listener();
}

void Buffers::listen(std::function<void()> listener) {
  const std::scoped_lock lock(mutex_);
  listener_ = std::move(listener);
}

void Buffers::forget_closed_editors() {
  std::erase_if(buffers_, [](const auto& each) { return each.second->editor.expired(); });
}

Buffers& buffers() {
  static auto* const all = new Buffers;  // Never destroyed: a job can end while the daemon exits.
  return *all;
}

Current load_current(const Workspace& workspace, const fs::path& resolved) {
  const std::shared_ptr<const Buffer> buffer = buffers().find(resolved);
  if (!buffer) return {load(workspace, resolved)};
  if (const auto& text = buffer->text)
    return {{Loaded::Kind::file, *text}, Current::Unsaved::shown, !buffer->disk.same_as(Stamp::at(resolved))};
  return {load(workspace, resolved), Current::Unsaved::unknown};
}

}  // namespace tenon::tools
