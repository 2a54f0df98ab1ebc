#include "daemon/context/editors.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"

namespace tenon::context {
namespace {

constexpr std::size_t max_open_files = 500;
constexpr std::size_t max_selection = 64 << 10;
constexpr std::size_t max_diagnosed_files = 1000;
constexpr std::size_t max_diagnostics = 100;  // Of a file.

}  // namespace

fs::path real_file(const std::string& path) {
  if (!path.starts_with('/')) throw BadInput(fmt::format("\"{}\" is not an absolute path", summary(path, 200)));
  return tools::Workspace().resolve(path);
}

void Editors::show(Client client, method::EditorView view) {
  if (view.openFiles.size() > max_open_files)
    throw BadInput(fmt::format("openFiles: expected at most {}", max_open_files));
  if (view.activeFile) view.openFiles.push_back(*view.activeFile);
  if (view.activeFile) view.activeFile = real_file(*view.activeFile);
  if (view.selection) {
    view.selection->path = real_file(view.selection->path);
    view.selection->text = std::string(head(view.selection->text, max_selection));
  }

  const std::scoped_lock lock(mutex_);
  Editor& editor = editor_of(std::move(client));
  std::map<std::string_view, const std::pair<const fs::path, OpenFile>*> known;
  for (const auto& each : editor.open) known[each.second.as_named] = &each;
  std::map<fs::path, OpenFile> open;
  for (const std::string& path : view.openFiles) {
    const auto old = known.find(path);
    old != known.end() ? open.insert(*old->second) : open.insert({real_file(path), {path, tools::Stamp::at(path)}});
  }
  editor.open = std::move(open);
  view.openFiles.clear();
  for (const auto& [path, file] : editor.open) view.openFiles.push_back(path);
  editor.state.view = std::move(view);
  editor.shown = ++last_shown_;
}

void Editors::diagnose(Client client, method::EditorDiagnostics report) {
  const std::string path = real_file(report.path);
  std::vector<method::Diagnostic>& kept = report.diagnostics;
  std::erase_if(kept, [](const method::Diagnostic& each) { return each.severity > method::Severity::warning; });
  std::ranges::sort(kept, {},
                    [](const method::Diagnostic& each) { return std::tie(each.severity, each.line, each.message); });
  kept.resize(std::min(kept.size(), max_diagnostics));
  for (method::Diagnostic& each : kept) each.message = summary(each.message, 300);

  const std::scoped_lock lock(mutex_);
  Editor& editor = editor_of(std::move(client));
  if (!kept.empty() && kept[0].severity == method::Severity::error && editor.checked.size() < max_diagnosed_files)
    editor.checked.insert(fs::path(path).extension());
  if (const auto open = editor.open.find(path); open != editor.open.end()) open->second.report = ++last_report_;
  reported_.notify_all();
  auto& all = editor.state.diagnostics;
  all.erase(path);
  if (!kept.empty() && all.size() < max_diagnosed_files) all[path] = std::move(kept);
}

void Editors::saved(const void* client, const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  const auto editor = editors_.find(client);
  if (editor == editors_.end()) return;
  if (const auto open = editor->second.open.find(file); open != editor->second.open.end())
    open->second.stamp = tools::Stamp::at(file);
}

std::optional<EditorState> Editors::state_for(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  forget_those_gone();
  const std::pair<const void* const, Editor>* latest = nullptr;
  for (const auto& each : editors_) {
    if ((latest == nullptr || each.second.shown > latest->second.shown) && each.second.client.attends(session))
      latest = &each;
  }
  if (latest == nullptr) return std::nullopt;
  EditorState state = latest->second.state;
  state.unsaved = tools::buffers().paths_of(latest->second.client.life);
  return state;
}

bool Editors::empty() {
  const std::scoped_lock lock(mutex_);
  forget_those_gone();
  return editors_.empty();
}

const void* Editors::showing(const std::string& session, const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  forget_those_gone();
  for (const auto& [id, editor] : editors_) {
    if (editor.open.contains(file) && editor.client.attends(session)) return id;
  }
  return nullptr;
}

Editors::Findings Editors::findings(const void* client, const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  const auto found = editors_.find(client);
  if (found == editors_.end()) return {};
  const Editor& editor = found->second;
  Findings findings{.checks_such_files = editor.checked.contains(file.extension())};
  if (const auto open = editor.open.find(file); open != editor.open.end()) findings.report = open->second.report;
  if (const auto listed = editor.state.diagnostics.find(file); listed != editor.state.diagnostics.end())
    findings.diagnostics = listed->second;
  return findings;
}

std::uint64_t Editors::await_report(std::uint64_t last, std::chrono::steady_clock::time_point deadline,
                                    const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  reported_.wait_until(lock, stop, deadline, [&] { return last_report_ > last; });
  return last_report_;
}

void Editors::look_at_files() {
  std::unique_lock lock(mutex_);
  forget_those_gone();
  std::map<fs::path, tools::Stamp> stamps;
  for (const auto& [id, editor] : editors_) {
    for (const auto& [path, file] : editor.open) stamps[path];
  }
  lock.unlock();
  for (auto& [path, stamp] : stamps) stamp = tools::Stamp::at(path);
  lock.lock();
  for (auto& [id, editor] : editors_) {
    std::vector<std::string> changed;
    for (auto& [path, file] : editor.open) {
      const auto now = stamps.find(path);
      if (now != stamps.end() && !std::exchange(file.stamp, now->second).same_as(now->second))
        changed.push_back(file.as_named);
    }
    if (!changed.empty()) editor.client.tell_changed(std::move(changed));
  }
}

Editors::Editor& Editors::editor_of(Client client) {
  forget_those_gone();
  Editor& editor = editors_[client.life.lock().get()];
  editor.client = std::move(client);
  return editor;
}

void Editors::forget_those_gone() {
  std::erase_if(editors_, [](const auto& each) { return each.second.client.life.expired(); });
}

}  // namespace tenon::context
