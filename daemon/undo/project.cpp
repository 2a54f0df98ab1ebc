#include "daemon/undo/project.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <malloc.h>

#include "daemon/log.hpp"
#include "protocol/net/workers.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::undo {
namespace {

using namespace std::chrono_literals;

// Runs `work` with the lock let go.
template <class Work>
auto unlocked(std::unique_lock<std::mutex>& lock, const Work& work) {
  lock.unlock();
  const auto relock = [](std::unique_lock<std::mutex>* held) { held->lock(); };
  const std::unique_ptr<std::unique_lock<std::mutex>, decltype(relock)> guard(&lock);
  return work();
}

bool holds_home(const Setup& setup) {
  std::error_code error;
  return setup.root == "/" || (!setup.home.empty() && lies_in(fs::canonical(setup.home, error).native(), setup.root));
}

}  // namespace

Project::Project(std::shared_ptr<Store> store, Setup setup, Tell tell)
    : store_(std::move(store)), tell_(std::move(tell)), setup_(std::move(setup)) {
  if (holds_home(setup_)) off_ = Gap::home;
}

void Project::configure(const Setup& setup) {
  const std::scoped_lock lock(mutex_);
  // Loading anew would lose track of what is running.
  if ((setup.settings == setup_.settings && !outdated_) || active_ || !window_.owners.empty()) return;
  setup_.settings = setup.settings;
  loaded_ = outdated_ = false;
}

void Project::outdate() {
  const std::scoped_lock lock(mutex_);
  outdated_ = true;
}

void Project::add_user(std::string session) {
  const std::scoped_lock lock(mutex_);
  if (off_ == Gap::none) inbox_.push_back({.user = std::move(session)});
}

bool Project::is_loaded() const {
  const std::scoped_lock lock(mutex_);
  return loaded_;
}

bool Project::is_looking() const {
  const std::scoped_lock lock(mutex_);
  return active_ && looked_ != asked_;
}

Window Project::window() const {
  const std::scoped_lock lock(mutex_);
  return window_;
}

void Project::close_window(Doubt if_different) {
  if (!closed_) closed_ = window_;
  if (*closed_ == window_) return;
  for (const Owner& owner : window_.owners) {
    if (std::ranges::count(closed_->owners, owner) == 0) closed_->owners.push_back(owner);
  }
  if (closed_->doubt == Doubt::none) closed_->doubt = window_.doubt != Doubt::none ? window_.doubt : if_different;
}

void Project::turn_over(Window next) {
  const std::scoped_lock lock(mutex_);
  if (off_ != Gap::none) return;
  close_window(Doubt::late);
  window_ = std::move(next);
  ++asked_;
  wake();
}

bool Project::wait(Deadline deadline, bool complete) {
  std::unique_lock lock(mutex_);
  return changed_.wait_until(lock, deadline, [&] { return !active_ || (recorded_ && (complete_ || !complete)); });
}

Gap Project::start_command() {
  const std::scoped_lock lock(mutex_);
  if (off_ != Gap::none) return off_;
  if (looked_ != asked_) close_window(Doubt::late);
  return loaded_ ? Gap::none : Gap::not_ready;
}

void Project::start_writing() {
  const std::scoped_lock lock(mutex_);
  ++writers_;
}

void Project::end_writing(const std::vector<Move>& made) {
  const std::scoped_lock lock(mutex_);
  if (--writers_ == 0) changed_.notify_all();
  // With no command about, the next look finds these changes and takes them for nobody's.
  if (off_ != Gap::none || (window_.owners.empty() && !active_)) return;
  inbox_.push_back({.window = looked_ == asked_ ? window_ : Window(), .known = made});
  wake();
}

void Project::user_saved(std::string path) {
  const std::scoped_lock lock(mutex_);
  if (off_ != Gap::none || !loaded_) return;
  inbox_.push_back({.saved = std::move(path)});
  wake();
}

void Project::stop() {
  std::unique_lock lock(mutex_);
  stopped_ = true;
  changed_.wait(lock, [&] { return !active_; });
  if (index_) index_->unfollow();
  baseline_.reset();
  index_.reset();
}

void Project::wake() {
  recorded_ = false;
  if (!stopped_ && !std::exchange(active_, true)) net::run_on_worker([self = shared_from_this()] { self->serve(); });
}

void Project::serve() {
  constexpr int many_steps = 20;
  std::unique_lock lock(mutex_);
  int steps = 0;
  std::set<std::string> served;  // A step forgets the window whose changes it takes.
  const auto note_owners = [&] {
    for (const Window& window : {closed_.value_or(Window()), window_}) {
      for (const Owner& owner : window.owners) served.insert(owner.session);
    }
  };
  try {
    for (; !stopped_ && off_ == Gap::none && !(recorded_ && complete_); ++steps) {
      note_owners();
      step(lock);
    }
  } catch (const std::exception& error) {
    log::warn("undo: {}", error.what());
    note_owners();
    for (const std::string& session : served) {
      tell_(session, fmt::format("Undo may miss what this command changes: {}", error.what()));
    }
    loaded_ = false;  // The next window starts afresh.
    closed_.reset();
    inbox_.clear();
  }
  active_ = false;
  lock.unlock();
  changed_.notify_all();
  if (steps > many_steps) ::malloc_trim(0);
}

void Project::step(std::unique_lock<std::mutex>& lock) {
  if (!loaded_) {
    const Setup setup = setup_;
    loaded_ = unlocked(lock, [&] {
      index_ = tools::Index::of(setup.root, {setup.home, setup.config_home});
      baseline_.reset();
      baseline_ = std::make_unique<Baseline>(*store_, setup, tell_);
      return baseline_->load(*index_);
    });
    if (!loaded_) off_ = Gap::too_many;
    return;
  }

  Batch batch;
  if (const std::uint64_t asked = asked_; asked != looked_) {
    auto changes = unlocked(lock, [&] { return index_->take_changes(); });
    if (!changes) {
      off_ = Gap::too_many;
      return;
    }
    // What tenon is writing may be among them, and must be known first.
    if (!changes->empty()) changed_.wait_for(lock, 200ms, [&] { return writers_ == 0; });
    batch = {closed_.value_or(Window()), std::move(*changes)};
    if (asked == asked_) closed_.reset();
    looked_ = asked;
  }
  for (; !inbox_.empty(); inbox_.pop_front()) baseline_->add(std::move(inbox_.front()));

  const std::vector<Owner> running = window_.owners;
  const bool current = looked_ == asked_;
  unlocked(lock, [&] {
    baseline_->add(std::move(batch));
    if (!baseline_->complete()) baseline_->work();
    if (current && !baseline_->behind()) baseline_->set_running(baseline_->complete() ? running : std::vector<Owner>());
  });
  recorded_ = looked_ == asked_ && inbox_.empty() && !baseline_->behind();
  complete_ = baseline_->complete();
  if (recorded_ && !complete_) changed_.notify_all();
}

}  // namespace tenon::undo
