#include "daemon/undo/checkpoints.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <unistd.h>

#include "daemon/config/config.hpp"
#include "daemon/log.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/sessions.hpp"
#include "daemon/undo/apply.hpp"
#include "daemon/undo/edit_witness.hpp"
#include "daemon/undo/history.hpp"
#include "daemon/undo/sights.hpp"
#include "daemon/undo/telling.hpp"
#include "protocol/net/async.hpp"
#include "tools/shell/confinement.hpp"
#include "tools/shell/runner.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/journal.hpp"

namespace tenon::undo {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

constexpr auto baseline_delay = 300ms;  // The first request goes first, and a turn that is soon over needs none.
constexpr auto idle_life = 10min;

struct Turn {
  Setup setup;
  Owner owner;
  std::shared_ptr<Turn> lead;  // The turn that this one, a sub-agent's, is a part of.
  std::mutex editing;          // A workspace has one witness, and a worktree may come back beside another edit.
  std::atomic<bool> changed = false;
  bool begun = false;  // It has made a request.
  std::optional<Clock::time_point> ended;
};

void logged(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::exception& error) {
    log::warn("undo: {}", error.what());
  }
}

}  // namespace

struct Checkpoints::Shared : std::enable_shared_from_this<Shared> {
  Shared(const Home& home, session::Sessions& sessions)
      : home(home), sessions(sessions), store(std::make_shared<Store>(home.data)), tell(teller_for(sessions)) {}

  std::shared_ptr<Turn> turn_of(const std::string& session) {
    const std::scoped_lock lock(mutex);
    const auto found = turns.find(session);
    return found == turns.end() ? nullptr : found->second;
  }

  void in_background(std::function<void()> work) {
    net::run_on_worker([self = shared_from_this(), work = std::move(work)] { logged(work); });
  }

  net::Task<> prepare_soon(std::shared_ptr<Turn> turn) {
    co_await net::sleep(baseline_delay, {});
    if (!turn->ended) in_background([this, turn] { projects.prepare(turn->setup, turn->owner.session); });
  }

  net::Task<> let_go_of_idle() {
    for (bool any = true; any;) {
      co_await net::sleep(idle_life, {});
      std::vector<std::string> idle;
      {
        const std::scoped_lock lock(mutex);
        for (const auto& [id, turn] : turns) {
          const Clock::time_point ended = turn->ended.value_or(Clock::now());
          if (Clock::now() - ended >= idle_life && !with_jobs.contains(id)) idle.push_back(id);
        }
        for (const std::string& id : idle) turns.erase(id);
        any = housekeeping = !turns.empty();
      }
      if (idle.empty()) continue;
      in_background([this, idle] {
        for (const std::string& id : idle) {
          if (!turn_of(id)) let_go(id);
        }
        if (!store->exists()) return;
        const Store::Operation operation(*store);
        store->sweep();
      });
    }
  }

  void let_go(const std::string& session) {
    projects.leave(session);
    sights.forget(session);
  }

  void drop_keys_of(const std::string& root) {
    const std::scoped_lock lock(mutex);
    if (std::ranges::none_of(turns, [&](const auto& each) { return each.second->setup.root == root; }))
      store->keys.erase(root);
  }

  void drop_forgotten() {
    const std::scoped_lock one_at_a_time(dropping);
    std::unique_lock lock(mutex);
    const std::vector<std::string> ids = std::exchange(forgotten, {});
    lock.unlock();
    for (const std::string& id : ids) let_go(id);
    if (ids.empty() || !store->exists()) return;
    const Store::Operation operation(*store);
    for (const std::string& id : ids) Ledger(*store, id).forget();
    projects.outdate();
    store->drop_unused_baselines();
    store->sweep();
    store->wipe_journal();
  }

  // The sessions whose last job has ended.
  std::vector<std::string> take_jobless() {
    const std::scoped_lock lock(mutex);
    std::vector<std::string> jobless;
    for (const std::string& id : with_jobs) {
      const auto found = sessions.live().find(id);
      if (found == sessions.live().end() || found->second->runner().jobs().empty()) jobless.push_back(id);
    }
    for (const std::string& id : jobless) with_jobs.erase(id);
    return jobless;
  }

  ToolResult run_command(Turn& turn, const tools::Call& call, tools::Context& context) {
    const Owner& owner = turn.owner;
    if (const Gap gap = projects.start_command(turn.setup, owner); gap != Gap::none) {
      bool is_news = true;  // Also if the store fails.
      logged([&] { is_news = Ledger(*store, owner.session).add(Uncovered{owner.turn, "", gap, true}); });
      if (is_news) tell(owner.session, fmt::format("Not covered by undo: {}.", reason_for(gap)));
    }
    const auto end = [&](const Owner* /*unused*/) {
      const bool has_jobs = !context.runner.jobs().empty();
      projects.end_command(owner, has_jobs);
      const std::scoped_lock lock(mutex);
      if (has_jobs) with_jobs.insert(owner.actor());
    };
    const std::unique_ptr<const Owner, decltype(end)> at_end(&owner, end);
    return call.run(context);
  }

  const Home& home;
  session::Sessions& sessions;  // Only on the loop.
  const std::shared_ptr<Store> store;
  const Tell tell;
  Projects projects{store, tell};
  Sights sights{*store};

  std::mutex mutex;                                    // Never held for long, as the loop takes it.
  std::map<std::string, std::shared_ptr<Turn>> turns;  // Each recent session's last.
  std::set<std::string> with_jobs;
  std::vector<std::string> forgotten;
  bool housekeeping = false;
  std::mutex dropping;
};

Checkpoints::Checkpoints(const Home& home, session::Sessions& sessions)
    : shared_(std::make_shared<Shared>(home, sessions)) {
  // First, as an undo that was cut short is made of such edits.
  for (const std::string& problem : tools::Journal::open_folder(home.data / "edits")) log::warn("{}", problem);
  if (::access(shared_->store->marker().c_str(), F_OK) != 0) return;
  shared_->in_background([&store = *shared_->store] {
    const Store::Operation operation(store);
    roll_back(store);
  });
}

void Checkpoints::open_turn(session::Session& session, const config::Config& config) {
  const tools::Workspace::Options& options = session.workspace().options();
  const Home& home = shared_->home;
  const auto turn = std::make_shared<Turn>();
  turn->setup = {
      session.cwd(), options.home, options.config_home, {home.data, home.logs}, config.undo.value_or(config::Undo())};
  turn->owner = {session.id(), session.state().turn_seq, file_time_now()};
  if (const auto& parent = session.family.parent; parent && parent->cwd() == session.cwd()) {
    const std::shared_ptr<Turn> above = shared_->turn_of(parent->id());
    if (above && !above->ended) turn->lead = above->lead ? above->lead : above;
  }
  if (turn->lead) {
    turn->owner = turn->lead->owner;
    turn->owner.helper = session.id();
  }
  shared_->store->keys.set(session.cwd(), session.secrets);
  if (turn->setup.settings.enabled && !turn->lead) net::spawn(shared_->prepare_soon(turn));
  if (!std::exchange(shared_->housekeeping, true)) net::spawn(shared_->let_go_of_idle());
  const std::scoped_lock lock(shared_->mutex);
  shared_->turns[session.id()] = turn;
}

std::function<void()> Checkpoints::before_request(session::Session& session) {
  Shared& shared = *shared_;
  const std::shared_ptr<Turn> turn = shared.turn_of(session.id());
  if (!turn || turn->ended) return {};
  std::vector<SeenFile> seen;
  if (!std::exchange(turn->begun, true)) seen = session.workspace().seen_files();
  std::vector<std::string> jobless = shared.take_jobless();
  if (seen.empty() && jobless.empty() && !shared.sights.stirred(session.id())) return {};

  return [&shared, &session, seen = std::move(seen), jobless = std::move(jobless)] {
    logged([&] {
      for (const std::string& id : jobless) shared.projects.end_jobs(id);
      if (!seen.empty()) shared.sights.reset(session.id(), seen);
      shared.sights.check(session.id(), false);
      const std::set<std::string> news = shared.sights.take_news(session.id());
      if (!news.empty()) session::on_loop([&] { tell_of_outside_changes(session, news); });
    });
  };
}

void Checkpoints::close_turn(session::Session& session) {
  const std::shared_ptr<Turn> turn = shared_->turn_of(session.id());
  if (!turn || turn->ended) return;
  turn->ended = Clock::now();
  if (!turn->changed) return;
  const bool goes_on = turn->lead && !turn->lead->ended;
  if (goes_on) turn->lead->changed = true;
  shared_->in_background([&shared = *shared_, turn, goes_on] {
    const bool has_jobs = shared.projects.end_turn(turn->owner);
    if (goes_on || !shared.store->exists()) return;
    const Store::Operation operation(*shared.store);
    Ledger ledger(*shared.store, turn->owner.session);
    ledger.tidy(turn->owner.turn);
    if (has_jobs) ledger.add(Uncovered{turn->owner.turn, "", Gap::job});
  });
}

void Checkpoints::release(const std::string& session) {
  const std::shared_ptr<Turn> turn = shared_->turn_of(session);
  const std::scoped_lock lock(shared_->mutex);
  if (!turn || !turn->ended || shared_->with_jobs.contains(session)) return;
  shared_->turns.erase(session);
  shared_->in_background([&shared = *shared_, session, root = turn->setup.root] {
    if (!shared.turn_of(session)) shared.let_go(session);
    if (!shared.projects.follows(root)) net::post([&shared, root] { shared.drop_keys_of(root); });
  });
}

void Checkpoints::forget(const std::string& session) {
  const std::scoped_lock lock(shared_->mutex);
  if (const auto turn = shared_->turns.extract(session)) turn.mapped()->ended = Clock::now();
  shared_->forgotten.push_back(session);
  shared_->in_background([&shared = *shared_] { shared.drop_forgotten(); });
}

void Checkpoints::user_saved(const fs::path& file) {
  shared_->in_background([&shared = *shared_, file] {
    shared.projects.user_saved(file);
    shared.sights.user_saved(file);
  });
}

ToolResult Checkpoints::record(const Source& source, const tools::Call& call, tools::Context& context) {
  Shared& shared = *shared_;
  const std::shared_ptr<Turn> turn = shared.turn_of(source.session);
  if (!turn) return call.run(context);
  const bool edits = call.intent.kind == ToolKind::edit;
  const bool commands = tools::is_foreign(call.tool) || (call.intent.kind == ToolKind::execute &&
                                                         !(context.confinement && context.confinement->read_only));
  const bool recorded = (edits || commands) && turn->setup.settings.enabled;

  const auto check_sights = [&](bool after_own_work) {
    logged([&] {
      shared.sights.check(source.session, after_own_work);
      if (turn->lead) shared.sights.check(turn->owner.session, after_own_work);
    });
  };
  if (edits || commands) check_sights(false);
  if (recorded) turn->changed = true;
  std::unique_lock alone(turn->editing, std::defer_lock);
  std::optional<EditWitness> witness;
  if (recorded && edits) {
    alone.lock();
    witness.emplace(*shared.store, shared.projects, shared.tell, context.workspace, turn->owner, turn->setup.settings);
  }
  ToolResult result = recorded && commands ? shared.run_command(*turn, call, context) : call.run(context);
  if (witness) logged([&] { witness->note_unsaved(result); });
  if (!result.seen.empty()) shared.sights.add(source.session, result.seen);
  if (edits || commands || !result.seen.empty()) check_sights(edits || commands);
  return result;
}

void Checkpoints::with_history(const Subject& subject, const std::function<void(History&)>& work) {
  History history(*shared_->store, shared_->projects, subject);
  work(history);
}

void Checkpoints::restore(const std::string& session, const std::vector<Seq>& left, const std::vector<Seq>& entered) {
  const Subject subject = session::on_loop([&] { return subject_of(*shared_->sessions.get(session)); });
  with_history(subject, [&](History& history) { history.restore(left, entered); });
  shared_->tell(session, "");
}

std::int64_t Checkpoints::collect(bool dry_run) {
  Store& store = *shared_->store;
  shared_->drop_forgotten();
  if (!store.exists()) return 0;
  const Store::Operation operation(store);
  if (!dry_run) store.drop_unused_baselines();
  const std::int64_t freed = store.sweep(dry_run);
  store.wipe_journal();
  return freed;
}

std::vector<std::int64_t> Checkpoints::latest(const fs::path& root, const std::vector<std::string>& sessions,
                                              bool undone) {
  std::vector<std::int64_t> times(sessions.size());
  if (!shared_->store->exists()) return times;
  shared_->projects.settle(root);
  std::ranges::transform(sessions, times.begin(),
                         [&](const std::string& id) { return Ledger(*shared_->store, id).latest(undone); });
  return times;
}

void Checkpoints::told(const std::string& session, const SeenFile& seen, const std::string& now) {
  Ledger(*shared_->store, session).is_news(seen.path, seen.fingerprint, now);
}

}  // namespace tenon::undo
