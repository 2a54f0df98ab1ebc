#include "daemon/browser/access.hpp"

#include <thread>

#include <fmt/format.h>

#include "daemon/browser/dialling.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/policy.hpp"
#include "protocol/net/reach.hpp"
#include "protocol/net/route.hpp"
#include "protocol/types/error.hpp"

namespace tenon::browser {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t most_remembered = 50;

policy::Ruling ruling_on(const policy::Policy& policy, const std::string& host) {
  return policy.judge({.domain = host}, [] { return false; });
}

std::optional<net::Address> upstream_of(const Place& place, const Environment& environment) {
  const std::string url = (place.port == 80 ? "http://" : "https://") + place.authority();
  return net::destination_of(url, environment).route.proxy;
}

std::string site_name(const Place& place) {
  return place.port == 0 || place.port == 443 ? place.host : place.authority();
}

// A public name that leads there needs the address's approval too.
bool is_hidden_neighbour(const std::string& host, const std::string& address) {
  return net::reach_of(host) == net::Reach::open && net::reach_of(address) != net::Reach::open;
}

}  // namespace

void Access::renew(Terms terms) {
  const std::scoped_lock lock(mutex_);
  terms_ = std::make_shared<const Terms>(std::move(terms));
}

std::shared_ptr<const Access::Terms> Access::terms() const {
  const std::scoped_lock lock(mutex_);
  return terms_;
}

void Access::clear_way(const Place& place, const Authorize& authorize) {
  if (!place.file.empty() && !may_load(place.file)) {
    authorize({ToolKind::other, "Open " + place.file.native() + " in the browser", {place.file}});
    take_approval(place);
  }
  if (place.host.empty()) return;
  const auto clear = [&](const std::string& host) {
    if (admits(host)) return;
    const std::string title = "Let the browser reach " + site_name(place) + (host == place.host ? "" : " at " + host);
    authorize({.title = title, .domain = host});
    take_approval({host});
  };
  const std::shared_ptr<const Terms> now = terms();
  if (net::reach_of(place.host) == net::Reach::loopback && place.port != 0 && !admits(place.host)) {
    // A server that has just been started may not listen yet.
    for (const auto deadline = tools::Clock::now() + 3s;; std::this_thread::sleep_for(50ms)) {
      if (connect_in_sandbox(place)) return;
      if (!now->has_confined_jobs || tools::Clock::now() > deadline) break;
    }
  }
  clear(place.host);
  if (net::reach_of(place.host) != net::Reach::open || upstream_of(place, now->environment)) return;
  for (const std::string& address : addresses_of(place.host)) {
    if (is_hidden_neighbour(place.host, address)) return clear(address);
  }
}

// What the mode or a rule allows is not remembered, so that it ends with them.
void Access::take_approval(const Place& place) {
  if (place.file.empty() ? place.host.empty() || admits(place.host) : may_load(place.file)) return;
  const std::string name = place.file.empty() ? place.host : policy::disk::resolve(place.file).native();
  const std::scoped_lock lock(mutex_);
  approved_.insert(name);
  withheld_.erase(name);
}

void Access::clear_acting(const Place& place, const Authorize& authorize) {
  const bool is_confined = place.host.empty() || (net::reach_of(place.host) == net::Reach::loopback &&
                                                  (!admits(place.host) || connect_in_sandbox(place)));
  const std::string site =
      place.host.empty() ? "local pages" : site_name(place) + (is_confined ? " in the sandbox" : "");
  const policy::Action action{.kind = ToolKind::execute, .tool = "browser", .leaves_sandbox = !is_confined};
  const std::shared_ptr<const policy::Policy> policy = terms()->policy;
  if (policy->judge(action, [] { return false; }).verdict == policy::Verdict::allow) return;
  std::unique_lock lock(mutex_);
  if (acted_on_.contains(site) && policy->mode != policy::ModeId::plan) return;
  lock.unlock();
  authorize({.kind = action.kind,
             .title = "Let the browser click, type, upload and run scripts on " + site,
             .leaves_sandbox = action.leaves_sandbox});
  lock.lock();
  acted_on_.insert(site);
}

bool Access::is_denied(const std::string& host) const {
  return terms()->policy->deny.matching(policy::Subject::domain, host) != nullptr;
}

bool Access::admits(const std::string& host) const {
  if (ruling_on(*terms()->policy, host).verdict == policy::Verdict::allow) return true;
  if (is_denied(host)) return false;
  const std::scoped_lock lock(mutex_);
  return approved_.contains(host);
}

bool Access::withholds(const std::string& host) {
  if (admits(host)) return false;
  if (is_denied(host)) return true;
  const std::scoped_lock lock(mutex_);
  if (withheld_.size() < most_remembered) withheld_.insert(host);
  return true;
}

bool Access::may_load(const fs::path& file) try {
  const fs::path real = policy::disk::resolve(file);
  const policy::Verdict verdict = terms()->policy->judge_file(policy::Access::read, file, real).verdict;
  const std::scoped_lock lock(mutex_);
  if (verdict == policy::Verdict::allow || (verdict == policy::Verdict::ask && approved_.contains(real))) return true;
  if (verdict == policy::Verdict::ask && withheld_.size() < most_remembered) withheld_.insert(real);
  return false;
} catch (const Error&) {
  return false;  // Its links go round in a circle.
}

// Confined commands reach it unasked, so only a rule keeps the browser from it.
Fd Access::connect_in_sandbox(const Place& place) const {
  const std::shared_ptr<const Terms> now = terms();
  if (net::reach_of(place.host) != net::Reach::loopback) return {};
  if (ruling_on(*now->policy, place.host).cause == policy::Cause::rule && !admits(place.host)) return {};
  for (const std::string& address : addresses_of(place.host)) {
    if (Fd socket = dial(address, place.port, now->in_sandbox)) return socket;
  }
  return {};
}

Fd Access::connect_outside(const Place& place) {
  const char* unapproved = "it is not allowed";
  if (withholds(place.host)) throw Error(unapproved);
  if (const auto upstream = upstream_of(place, terms()->environment)) return tunnel(*upstream, place.authority());
  std::string why = "there is no host of that name";
  for (const std::string& address : addresses_of(place.host)) {
    if (is_hidden_neighbour(place.host, address) && withholds(address)) {
      why = unapproved;
    } else if (Fd socket = dial(address, place.port)) {
      return socket;
    } else {
      why = std::generic_category().message(errno);
    }
  }
  if (net::reach_of(place.host) != net::Reach::loopback) throw Error(why);
  throw Error(
      "nothing listens on that port, in this session's sandbox or outside it. Start the server with bash and "
      "background, and wait with job until it is ready");
}

Fd Access::connect(const Place& place) {
  Fd socket;
  std::string why;
  try {
    socket = connect_in_sandbox(place);
    if (!socket) socket = connect_outside(place);
  } catch (const std::exception& error) {
    why = error.what();
  }
  const std::scoped_lock lock(mutex_);
  if (failures_.size() > most_remembered) failures_.clear();
  failures_[place.authority()] = why;
  return socket;
}

std::string Access::why_unreachable(const Place& place) const {
  const std::scoped_lock lock(mutex_);
  const auto found = failures_.find(place.authority());
  return found == failures_.end() ? "" : found->second;
}

std::set<std::string> Access::take_withheld() {
  const std::scoped_lock lock(mutex_);
  return std::exchange(withheld_, {});
}

}  // namespace tenon::browser
