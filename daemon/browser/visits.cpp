#include "daemon/browser/visits.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/net/workers.hpp"
#include "protocol/types/text.hpp"

namespace tenon::browser {
namespace {

constexpr std::size_t most_visits = 8;

// Each context has a proxy. Whatever else the browser might ask for has no name to go to.
Launch sealed(Launch launch) {
  launch.profile /= random_id();
  launch.is_temporary = true;
  std::erase_if(launch.environment, [](const auto& each) { return lowercase(each.first).ends_with("_proxy"); });
  constexpr const char* features =
      "--disable-features=AutofillServerCommunication,OptimizationHints,Translate,MediaRouter,Prerender2,HttpsUpgrades,"
      "HttpsFirstBalancedModeAutoEnable,HttpsFirstModeIncognito,PaintHolding";
  launch.arguments.insert(
      launch.arguments.begin(),
      {"--no-startup-window", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1", "--no-proxy-server",
       "--disable-quic", "--webrtc-ip-handling-policy=disable_non_proxied_udp", "--disable-extensions",
       "--disable-default-apps", "--disable-component-extensions-with-background-pages", "--disable-back-forward-cache",
       "--mute-audio", "--deny-permission-prompts", "--password-store=basic", features});
  if (!launch.visible) launch.arguments.emplace_back("--disable-gpu");
  return launch;
}

}  // namespace

class Shared {
 public:
  Shared(const Launch& launch, const std::stop_token& stop)
      : devtools(launch, [this](const Message& event) { pass_on(event); }, stop) {
    devtools.call("", "Target.setAutoAttach",
                  {{"autoAttach", true},
                   {"waitForDebuggerOnStart", true},
                   {"flatten", true},
                   {"filter", json::array(1, json::object{{"type", "page"}})}},
                  stop);
  }

  // The one that runs with these settings, or a new one.
  static std::shared_ptr<Shared> with(const Launch& launch, const std::stop_token& stop) {
    static std::mutex mutex;
    static std::map<std::string, std::weak_ptr<Shared>> running;
    const std::scoped_lock lock(mutex);
    std::error_code ignored;
    if (running.empty()) fs::remove_all(launch.profile, ignored);  // What a power cut has left.
    const std::string screen =
        variable(launch.environment, "DISPLAY") + variable(launch.environment, "WAYLAND_DISPLAY");
    std::weak_ptr<Shared>& slot =
        running[fmt::format("{} {} {}", launch.program, launch.arguments, launch.visible ? "on " + screen : "")];
    std::shared_ptr<Shared> browser = slot.lock();
    if (!browser || !browser->devtools.is_alive()) slot = browser = std::make_shared<Shared>(sealed(launch), stop);
    return browser;
  }

  void add(const std::shared_ptr<Tabs>& tabs) {
    const std::scoped_lock lock(mutex_);
    listeners_.insert(tabs);
  }

  void remove(const std::shared_ptr<Tabs>& tabs) {
    devtools.send("", "Target.disposeBrowserContext", {{"browserContextId", tabs->context}});
    const std::scoped_lock lock(mutex_);
    listeners_.erase(tabs);
  }

 private:
  void pass_on(const Message& event) {
    const std::scoped_lock lock(mutex_);
    for (const auto& tabs : listeners_) tabs->take(event);
  }

  std::mutex mutex_;
  std::set<std::shared_ptr<Tabs>> listeners_;

 public:
  DevTools devtools;  // The last, as its thread uses the others.
};

Visit::~Visit() { drop_tabs(); }

void Visit::drop_tabs() {
  if (tabs_) browser_->remove(tabs_);
  tabs_.reset();
}

std::shared_ptr<Tabs> Visit::tabs(const Launch& launch, const std::stop_token& stop) {
  if (tabs_) {
    const std::scoped_lock lock(tabs_->mutex);
    const Tab* current = tabs_->find(tabs_->current);
    if (current != nullptr) last_url = current->url;
    lost_to = current != nullptr && current->has_crashed ? "the page crashed" : tabs_->why_gone;
    if (lost_to.empty()) return tabs_;
  }
  drop_tabs();
  browser_ = Shared::with(launch, stop);
  DevTools& devtools = browser_->devtools;
  const json::value made = devtools.call("", "Target.createBrowserContext",
                                         {{"proxyServer", proxy_.url()}, {"proxyBypassList", "<-loopback>"}}, stop);
  tabs_ = std::make_shared<Tabs>(devtools, std::string(Peek(made)["browserContextId"].text()), access, launch.visible);
  browser_->add(tabs_);
  devtools.send("", "Browser.setDownloadBehavior", {{"behavior", "deny"}, {"browserContextId", tabs_->context}});
  return tabs_;
}

namespace {

// Ending a visit may wait for the browser, so that is never done under the mutex.
class Visits {
 public:
  std::shared_ptr<Visit> lend(const std::string& session, std::chrono::seconds idle) {
    std::shared_ptr<Visit> displaced;
    const std::scoped_lock lock(mutex_);
    if (!all_.contains(session)) {
      const auto oldest = std::ranges::min_element(all_, {}, [](const auto& each) { return each.second.last_used; });
      if (all_.size() >= most_visits && oldest->second.last_used != in_use)
        displaced = std::move(all_.extract(oldest).mapped().visit);
      all_.emplace(session, Kept{std::make_shared<Visit>()});
    }
    Kept& kept = all_.at(session);
    kept.last_used = kept.expires = in_use;
    return {kept.visit.get(), [this, session, idle, held = kept.visit](Visit*) { take_back(session, idle); }};
  }

  bool end(const std::string& session) {
    std::unique_lock lock(mutex_);
    const auto ended = all_.extract(session);
    wake();
    lock.unlock();
    return !ended.empty();
  }

 private:
  static constexpr Clock::time_point in_use = Clock::time_point::max();

  struct Kept {
    std::shared_ptr<Visit> visit;
    Clock::time_point last_used;
    Clock::time_point expires;
  };

  void take_back(const std::string& session, std::chrono::seconds idle) {
    const std::scoped_lock lock(mutex_);
    const auto found = all_.find(session);
    if (found == all_.end()) return;
    found->second.last_used = Clock::now();
    if (idle.count() > 0) found->second.expires = Clock::now() + idle;
    wake();
  }

  void wake() {
    changed_.notify_all();
    if (!all_.empty() && !std::exchange(is_watched_, true)) net::run_on_worker([this] { watch(); });
  }

  void watch() {
    std::unique_lock lock(mutex_);
    while (!all_.empty()) {
      const auto next = std::ranges::min_element(all_, {}, [](const auto& each) { return each.second.expires; });
      if (const Clock::duration left = next->second.expires - Clock::now(); left.count() > 0) {
        changed_.wait_for(lock, std::min<Clock::duration>(left, std::chrono::hours(24)));
        continue;
      }
      std::shared_ptr<Visit> ended = std::move(all_.extract(next).mapped().visit);
      lock.unlock();
      ended.reset();
      lock.lock();
    }
    is_watched_ = false;
  }

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<std::string, Kept> all_;
  bool is_watched_ = false;
};

Visits& visits() {
  static Visits all;
  return all;
}

}  // namespace

std::shared_ptr<Visit> visit_of(const std::string& session, std::chrono::seconds idle) {
  return visits().lend(session, idle);
}

bool end_visit(const std::string& session) { return visits().end(session); }

}  // namespace tenon::browser
