#include "daemon/undo/projects.hpp"

#include <algorithm>
#include <set>

#include "protocol/types/codec.hpp"

namespace tenon::undo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

bool overlap(const std::string& a, const std::string& b) { return lies_in(a, b) || lies_in(b, a); }

}  // namespace

std::shared_ptr<Project> Projects::open(const Setup& setup, const std::string& session) {
  std::shared_ptr<Project>& project = projects_[setup.root];
  if (!project) project = std::make_shared<Project>(store_, setup, tell_);
  project->configure(setup);
  Worker& worker = workers_[session];
  if (worker.root != setup.root) project->add_user(session);
  worker.root = setup.root;
  worker.patience = std::chrono::milliseconds(setup.settings.wait_ms);
  return project;
}

Window Projects::window_of(const std::string& root) const {
  Window window;
  std::set<std::string> commanding;
  for (const auto& [session, worker] : workers_) {
    if (!overlap(worker.root, root)) continue;
    if (worker.in_command) commanding.insert(worker.owner.session);
    if (worker.has_jobs) window.doubt = Doubt::job;
    if (worker.root == root && (worker.in_command || (worker.has_jobs && worker.in_turn))) {
      const Owner turn{worker.owner.session, worker.owner.turn, worker.owner.since};
      if (std::ranges::count(window.owners, turn) == 0) window.owners.push_back(turn);
    }
  }
  if (commanding.size() > 1) window.doubt = Doubt::other_command;
  return window.owners.empty() ? Window() : window;
}

// One project may lie in another.
void Projects::turn_over(const std::string& root) {
  for (const auto& [its_root, project] : projects_) {
    if (!overlap(its_root, root)) continue;
    if (Window next = window_of(its_root); next != project->window()) project->turn_over(std::move(next));
  }
}

void Projects::prepare(const Setup& setup, const std::string& session) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<Project> project = open(setup, session);
  // A further window would cast doubt on a command that has just ended.
  if (project->window().owners.empty() && !project->is_looking()) project->turn_over({});
}

Gap Projects::start_command(const Setup& setup, const Owner& owner) {
  std::unique_lock lock(mutex_);
  const std::shared_ptr<Project> project = open(setup, owner.actor());
  Worker& worker = workers_[owner.actor()];
  worker.owner = owner;
  worker.in_turn = worker.in_command = true;
  turn_over(setup.root);
  const bool for_baseline = worker.waited_in != owner.turn;
  const auto patience = for_baseline || project->is_loaded() ? worker.patience : 0ms;
  lock.unlock();

  if (!project->wait(Clock::now() + patience, for_baseline)) {
    lock.lock();
    workers_[owner.actor()].waited_in = owner.turn;
  }
  return project->start_command();
}

void Projects::end_command(const Owner& owner, bool has_jobs) {
  std::unique_lock lock(mutex_);
  Worker& worker = workers_[owner.actor()];
  worker.in_command = false;
  worker.has_jobs = has_jobs;
  turn_over(worker.root);
  const auto found = projects_.find(worker.root);
  if (found == projects_.end() || !found->second->is_loaded()) return;
  const std::shared_ptr<Project> project = found->second;
  const auto deadline = Clock::now() + worker.patience / 4;
  lock.unlock();
  project->wait(deadline, false);
}

void Projects::end_jobs(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  if (const auto found = workers_.find(session); found != workers_.end()) {
    found->second.has_jobs = false;
    turn_over(found->second.root);
  }
}

bool Projects::end_turn(const Owner& owner) {
  const std::scoped_lock lock(mutex_);
  const auto found = workers_.find(owner.actor());
  if (found == workers_.end() || found->second.owner != owner) return false;
  found->second.in_turn = false;
  turn_over(found->second.root);
  return found->second.has_jobs;
}

void Projects::write(const std::vector<Move>& moves, const std::function<void()>& make) {
  std::vector<std::shared_ptr<Project>> touched;
  {
    const std::scoped_lock lock(mutex_);
    for (const auto& [root, project] : projects_) {
      if (std::ranges::none_of(moves, [&](const Move& move) { return lies_in(move.path.native(), root); })) continue;
      project->start_writing();
      touched.push_back(project);
    }
  }
  try {
    make();
  } catch (...) {
    for (const auto& project : touched) project->end_writing({});
    throw;
  }
  for (const auto& project : touched) project->end_writing(moves);
}

void Projects::user_saved(const fs::path& file) {
  const std::scoped_lock lock(mutex_);
  for (const auto& [root, project] : projects_) {
    if (lies_in(file.native(), root)) project->user_saved(name_of_path(root, file));
  }
}

void Projects::settle(const std::string& root) {
  if (!store_->exists()) return;
  std::optional<Setup> interrupted;
  {
    const Store::Access database = store_->open();
    auto rows = database->query("SELECT setup FROM projects WHERE root = ? AND running != ''", root);
    if (rows.next()) interrupted = from_json<Setup>(parse_json(rows.view(0)));
  }
  std::unique_lock lock(mutex_);
  if (!projects_.contains(root)) {
    if (!interrupted) return;
    interrupted->root = root;
    projects_[root] = std::make_shared<Project>(store_, *interrupted, tell_);
  }
  const std::shared_ptr<Project> project = projects_[root];
  // A crash or a full disk has kept what a command changed from being saved.
  if (interrupted && !project->is_loaded() && project->window().owners.empty()) project->turn_over({});
  lock.unlock();
  if (!project->wait(Clock::now() + 5min, false)) {
    throw Error("tenon is still saving what commands changed here. Try again later.");
  }
}

void Projects::outdate() {
  const std::scoped_lock lock(mutex_);
  for (const auto& [root, project] : projects_) project->outdate();
}

bool Projects::follows(const std::string& root) {
  const std::scoped_lock lock(mutex_);
  return projects_.contains(root);
}

void Projects::leave(const std::string& session) {
  const std::scoped_lock lock(mutex_);
  if (const auto left = workers_.extract(session)) turn_over(left.mapped().root);
  std::erase_if(projects_, [this](const auto& each) {
    if (std::ranges::any_of(workers_, [&](const auto& other) { return other.second.root == each.first; })) return false;
    each.second->stop();
    return true;
  });
}

}  // namespace tenon::undo
