// What a server sees of the project's files, and what it finds in them.
#include "daemon/lsp/server.hpp"

#include <algorithm>

#include "protocol/net/workers.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/files/buffers.hpp"
#include "tools/workspace/index.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_documents = 64;

json::object about(const fs::path& file) { return {{"textDocument", json::object{{"uri", uri_of(file)}}}}; }

}  // namespace

std::optional<std::string> text_to_serve(const tools::Workspace& workspace, const fs::path& file) try {
  if (workspace.resolve(file.native()) != file) return std::nullopt;  // No rule has judged where it leads.
  const tools::Current current = tools::load_current(workspace, file);
  if (current.kind != tools::Loaded::Kind::file || current.bytes.size() > max_served_size) return std::nullopt;
  return tools::TextFile(workspace, file, current.bytes).text();
} catch (const Error&) {
  return std::nullopt;
}

std::shared_ptr<Server> Server::start(Launch launch) {
  auto server = std::make_shared<Server>(std::move(launch));
  const std::weak_ptr<Server> weak = server;
  server->connection->on_message = [weak](const rpc::Message& message) -> std::optional<json::value> {
    const std::shared_ptr<Server> self = weak.lock();
    if (!self) return std::nullopt;
    return self->hear(message);
  };
  server->connection->on_end = [weak] {
    const std::shared_ptr<Server> self = weak.lock();
    if (!self) return;
    const std::scoped_lock lock(self->mutex_);
    self->documents_.clear();
    self->changed_.notify_all();
  };
  server->connection->open(server->launch.service);
  net::run_on_worker([server] {
    try {
      server->initialize();
    } catch (const std::exception& error) {
      server->connection->close({error.what(), true});
    }
  });
  return server;
}

Server::Server(Launch launch)
    : launch(std::move(launch)),
      workspace(this->launch.files),
      connection(
          std::make_shared<Connection>(this->launch.kind.name, std::chrono::seconds(this->launch.idle_seconds))) {}

Server::~Server() { connection->close({"it was stopped"}); }

bool Server::wait(std::unique_lock<std::mutex>& lock, Clock::time_point deadline, const std::stop_token& stop,
                  const std::function<bool()>& is_so) {
  changed_.wait_until(lock, stop, deadline, [&] { return is_so() || connection->end(); });
  if (stop.stop_requested()) throw Cancelled();
  connection->check_open();
  return is_so();
}

std::shared_ptr<void> Server::take_turn(const std::stop_token& stop) {
  const auto end_turn = [this, in_use = connection->use()](void* /*nothing*/) {
    const std::scoped_lock lock(mutex_);
    is_taken_ = false;
    changed_.notify_all();
  };
  std::unique_lock lock(mutex_);
  if (!wait(lock, Clock::now() + 3 * time_to_answer, stop, [&] { return is_ready_ && !is_taken_; }))
    throw Error(launch.kind.name + " is busy. Try again later.");
  is_taken_ = true;
  lock.unlock();
  return {nullptr, end_turn};
}

void Server::put(const fs::path& file, std::string text, bool insists) {
  const auto [found, is_new] = documents_.try_emplace(file);
  Document& document = found->second;
  const bool differs = !is_new && document.text != text;
  // clangd stalls for good if a file is closed while two of its versions wait.
  const bool reopens = std::exchange(document.has_old_headers, false) || (is_clangd_ && differs && !document.has_sent);
  outdated_.erase(file);
  if (!is_new && !differs && !reopens && !insists) return;
  if (differs) ++changes_;
  if (reopens) connection->notify("textDocument/didClose", about(file));
  document.text = std::move(text);
  document.version = ++last_version_;
  document.has_sent = false;
  json::object params = about(file);
  json::object& named = params["textDocument"].as_object();
  named["version"] = document.version;
  if (is_new || reopens) {
    named["languageId"] = launch.kind.language_of(file);
    named["text"] = document.text;
  } else {
    params["contentChanges"] = json::array(1, json::object{{"text", document.text}});
    params["wantDiagnostics"] = true;  // Or clangd waits to see whether the typing goes on.
  }
  connection->notify(is_new || reopens ? "textDocument/didOpen" : "textDocument/didChange", params);
}

void Server::close_document(const fs::path& file) {
  connection->notify("textDocument/didClose", about(file));
  documents_.erase(file);
  changed_.notify_all();
}

void Server::show(const fs::path& file, std::string_view text) {
  std::string shown = for_server(text);
  const std::scoped_lock lock(mutex_);
  put(file, std::move(shown));
  documents_[file].used = ++uses_;
  if (documents_.size() <= max_documents) return;
  const fs::path oldest =
      std::ranges::min_element(documents_, {}, [](const auto& each) { return each.second.used; })->first;
  close_document(oldest);
}

bool Server::show_current(const fs::path& file) {
  const std::optional<std::string> text = text_to_serve(workspace, file);
  if (text) show(file, *text);
  return text.has_value();
}

void Server::check_again(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = documents_.find(file); found != documents_.end() && found->second.has_old_headers)
    put(file, found->second.text);
}

Files Server::catch_up(const Files& except) {
  const json::array on_disk = changes_on_disk(except);
  Files changed;
  for (const fs::path& file : open_files()) {
    if (except.contains(file)) continue;
    const std::optional<std::string> text = text_to_serve(workspace, file);
    const std::scoped_lock lock(mutex_);
    if (!documents_.contains(file)) continue;
    if (!text) {
      close_document(file);
    } else if (std::string shown = for_server(*text); shown != documents_[file].text) {
      put(file, std::move(shown));
      changed.insert(file);
    }
  }
  if (!on_disk.empty()) connection->notify("workspace/didChangeWatchedFiles", json::object{{"changes", on_disk}});
  const std::scoped_lock lock(mutex_);
  if (is_clangd_) return changed;  // It takes each save for a new version of every open file.
  for (const fs::path& file : changed) {
    // What it says of the first file before it has heard of the others is wrong, so only a later version counts.
    const auto found = documents_.find(file);
    if (on_disk.size() > 1 && reports_ == Reports::sent && found != documents_.end())
      put(file, found->second.text, true);
    if (!tools::buffers().find(file)) connection->notify("textDocument/didSave", about(file));
  }
  return changed;
}

// As a list of FileEvent, since servers leave the watching of files to their client.
json::array Server::changes_on_disk(const Files& except) {
  enum Change : char { created = 1, changed, deleted };
  const std::shared_ptr<tools::Index> index = workspace.index();
  const std::uint64_t revision = index->revision();
  if (revision_ == revision) return {};
  revision_ = except.empty() ? std::optional(revision) : std::nullopt;

  std::map<std::string, tools::Stamp> now;
  index->list("", [&](const tools::Index::Entry& entry) {
    if (entry.kind != tools::Index::Kind::file || entry.ignored) return;
    const std::string_view name = entry.path.substr(entry.path.rfind('/') + 1);
    if (launch.kind.serves(name) || is_one_of(name, launch.kind.reads)) now.emplace(entry.path, entry.stamp);
  });
  if (!on_disk_) on_disk_ = now;

  std::map<std::string, tools::Stamp>& known = *on_disk_;
  json::array events;
  const auto tell = [&](const std::string& path, Change change) {
    const fs::path file = launch.files.root / path;
    if (except.contains(file)) return false;
    events.push_back(json::object{{"uri", uri_of(file)}, {"type", static_cast<int>(change)}});
    const std::scoped_lock lock(mutex_);
    ++changes_;
    if (is_clangd_) outdated_.insert(file);
    if (is_clangd_ && !has_extension(file, {"c", "cc", "cpp", "cxx", "m", "mm"})) {
      for (auto& [other, document] : documents_) document.has_old_headers |= other != file;
    }
    return true;
  };
  std::erase_if(known, [&](const auto& each) { return !now.contains(each.first) && tell(each.first, deleted); });
  for (const auto& [path, stamp] : now) {
    const auto old = known.find(path);
    if (old != known.end() && old->second.same_as(stamp)) continue;
    if (tell(path, old == known.end() ? created : changed)) known[path] = stamp;
  }
  return events;
}

std::vector<fs::path> Server::open_files() const {
  const std::scoped_lock lock(mutex_);
  std::vector<fs::path> files;
  files.reserve(documents_.size());
  for (const auto& [file, document] : documents_) files.push_back(file);
  std::ranges::sort(files, std::greater(), [&](const fs::path& file) { return documents_.at(file).used; });
  return files;
}

bool Server::has_open(const fs::path& file) const {
  const std::scoped_lock lock(mutex_);
  return documents_.contains(file);
}

bool Server::has_seen(const fs::path& file, std::string_view text) const {
  const std::scoped_lock lock(mutex_);
  const auto found = documents_.find(file);
  return found != documents_.end() && found->second.text == for_server(text);
}

std::uint64_t Server::changes() const {
  const std::scoped_lock lock(mutex_);
  return changes_;
}

bool Server::has_problems_of(const fs::path& file) const {
  const auto found = documents_.find(file);
  if (found == documents_.end()) return true;
  return reports_ == Reports::sent ? found->second.has_sent : found->second.asked_at == changes_;
}

bool Server::diagnose(const fs::path& file, const std::stop_token& stop) {
  const std::shared_ptr<void> in_use = connection->use();
  const Clock::time_point deadline = Clock::now() + time_to_answer;
  std::unique_lock lock(mutex_);
  const auto can_go_on = [&] { return !is_loading_ && (reports_ != Reports::sent || has_problems_of(file)); };
  while (wait(lock, deadline, stop, can_go_on) && !has_problems_of(file) && Clock::now() < deadline) {
    const std::uint64_t asked_at = changes_;
    const Reports reports = reports_;
    lock.unlock();
    const json::value diagnostics = ask_for_problems(file, reports, stop);
    lock.lock();
    if (const auto found = documents_.find(file); found != documents_.end() && asked_at == changes_) {
      found->second.asked = problems_in(Peek(diagnostics), found->second.text);
      found->second.asked_at = asked_at;
    }
  }
  if (has_problems_of(file)) return true;
  documents_.at(file).has_sent = true;  // Some say nothing when nothing has changed. Nobody shall wait for it again.
  return false;
}

bool Server::is_diagnosed(const fs::path& file) const {
  const std::scoped_lock lock(mutex_);
  return documents_.contains(file) && has_problems_of(file);
}

bool Server::answers_for_problems() const {
  const std::scoped_lock lock(mutex_);
  return reports_ != Reports::sent;
}

Problems Server::problems(const fs::path& file) const {
  const std::scoped_lock lock(mutex_);
  const auto found = documents_.find(file);
  if (found == documents_.end()) return {};
  Problems all = found->second.asked;
  all.insert(all.end(), found->second.sent.begin(), found->second.sent.end());
  return all;
}

bool Server::await_problems(std::uint64_t& heard, Clock::time_point deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  changed_.wait_until(lock, stop, deadline, [&] { return sendings_ != heard || connection->end(); });
  return std::exchange(heard, sendings_) != sendings_;
}

bool Server::keeps_index() const {
  const std::scoped_lock lock(mutex_);
  return keeps_index_;
}

bool Server::remembers_closed_files() const {
  const std::scoped_lock lock(mutex_);
  return is_clangd_;
}

bool Server::is_outdated(const fs::path& file) const {
  const std::scoped_lock lock(mutex_);
  return outdated_.contains(file);
}

bool Server::could_read_a_secret() {
  if (const std::scoped_lock lock(mutex_); !is_ready_) return false;
  return secrets_.have_changed(launch.service.confinement.get(), workspace);
}

bool Server::await_index(Clock::time_point deadline, const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  return wait(lock, Clock::now() + time_to_answer, stop, [&] { return !is_loading_; }) &&
         wait(lock, deadline, stop, [&] { return indexing_.empty(); });
}

}  // namespace tenon::lsp
