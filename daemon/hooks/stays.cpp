#include "daemon/hooks/stays.hpp"

#include "daemon/hooks/stay.hpp"
#include "daemon/log.hpp"

namespace tenon::hooks {
namespace {

constexpr std::chrono::seconds idle_notice_after{60};
constexpr std::chrono::seconds time_for_last_hooks{3};

Event notification(const std::string& type, const std::string& message) {
  return {"Notification", {{"notification_type", type}, {"title", "tenon"}, {"message", message}}, type};
}

net::Task<> notify_if_idle(std::weak_ptr<Stay> stay, std::stop_token used) try {
  co_await net::sleep(idle_notice_after, used);
  if (const auto still = stay.lock()) still->announce(notification("idle_prompt", "tenon is waiting for your input"));
} catch (const Cancelled&) {
  co_return;
}

}  // namespace

Stays::Stays(const Home& home, session::Sessions& sessions) : home_(home), sessions_(sessions) {
  Scratch::wipe_all(home);
}

std::shared_ptr<Stay> Stays::of(const session::Session& session, const config::Config& config) {
  if (config.hooks.empty() && !stays_.contains(session.id())) return nullptr;
  if (!stays_.contains(session.id()))
    stays_.emplace(session.id(), std::make_shared<Stay>(*this, home_, sessions_.get(session.id())));
  const std::shared_ptr<Stay>& stay = stays_.at(session.id());
  stay->take_settings(config);
  if (const auto parent = stays_.find(session.state().setting("parent")); parent != stays_.end())
    stay->variables = parent->second->variables;
  return config.hooks.empty() ? nullptr : stay;
}

void Stays::after_change(const session::Session& session) {
  const auto found = stays_.find(session.id());
  if (found == stays_.end()) return;
  Stay& stay = *found->second;
  const event::Activity now = session.activity();
  if (std::exchange(stay.activity, now) == now || !stay.listens_for("Notification")) return;
  std::exchange(stay.idleness, {}).request_stop();
  if (now == event::Activity::idle) net::spawn(notify_if_idle(found->second, stay.idleness.get_token()));
  if (now == event::Activity::requires_action)
    stay.announce(notification("permission_prompt", "tenon needs your answer: " + session.row().last_line));
}

void Stays::after_sweep() {
  std::vector<std::string> over;
  for (const auto& [id, stay] : stays_) {
    if (stay->session->audience.empty() && !stay->session->prompts.busy()) over.push_back(id);
  }
  for (const std::string& id : over) end(id);
}

void Stays::after_removal(const std::string& id) {
  if (!stays_.contains(id)) return;
  std::exchange(stays_.at(id)->deleted, {}).request_stop();
  end(id);
}

void Stays::end(const std::string& id) {
  const auto stay = std::move(stays_.extract(id).mapped());
  stay->idleness.request_stop();
  if (stay->started) stay->announce({"SessionEnd", {{"reason", "other"}}, "other", {"prompt_input_exit"}});
  net::post([this] { sessions_.sweep(); });
}

bool Stays::wind_down() {
  const auto now = std::chrono::steady_clock::now();
  if (stopping_.request_stop()) last_moment_ = now + time_for_last_hooks;
  if (now >= last_moment_) stopped_.request_stop();
  after_sweep();
  return running_ == 0;
}

void Stays::in_background(net::Task<> work) {
  ++running_;
  net::spawn(follow(std::move(work)));
}

net::Task<> Stays::follow(net::Task<> work) {
  try {
    co_await std::move(work);
  } catch (const std::exception& error) {
    log::info("a hook in the background did not finish: {}", error.what());
  }
  --running_;
  net::post([this] { sessions_.sweep(); });
}

}  // namespace tenon::hooks
