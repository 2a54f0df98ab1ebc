#include "daemon/agent/choice.hpp"

#include <fmt/format.h>

#include "daemon/agent/consult.hpp"
#include "daemon/session/options.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

std::string account_of(const providers::Model& model) {
  const std::string& key = model.key_command.empty() ? model.key : model.key_command;  // Its keys may be short-lived.
  const std::string account = fmt::format("{}\n{}\n{}", model.base_url, key, name_of(model.tools));
  return fingerprint(account).substr(0, 8);  // Too short to say anything of the key.
}

net::Task<> Choice::update() {
  const session::State& state = session_.state();
  if (state.setting("model").empty()) {
    const models::Caller asker = caller(*prompt_.origin);
    session_.append(Setting{"model", co_await sources_.models.find_one(asker)});
    session_.audience.tell(session::options_of(state, sources_.models, sources_.config, asker.environment));
  }
  std::map<std::string, std::string> settings{{"model", state.setting("model")}, {"effort", state.setting("effort")}};
  if (settings == settings_) co_return;
  settings_ = std::move(settings);
  next_fallback_ = 0;
  own_.reset();
  co_await resolve_own();

  const std::string own = model().name();
  if (cool_down_of(model()) != nullptr && co_await take_fallback()) {
    session_.notify(fmt::format("Using {}, as {} failed a moment ago.", model().name(), own));
  }
}

net::Task<> Choice::resolve_own() {
  origin_ = session_.origin ? session_.origin : prompt_.origin;
  for (;; origin_ = prompt_.origin) {
    try {
      adopt(co_await sources_.models.resolve(settings_["model"], caller(*origin_)));
      break;
    } catch (const providers::ProviderError&) {
      if (origin_ == prompt_.origin) throw;
    }
  }
  session_.origin = origin_;
  session_.equip(sources_.config);
}

bool Choice::renew_key() {
  if (!sources_.models.keys().forget(model().key)) return false;
  settings_.clear();
  return true;
}

net::Task<bool> Choice::fail_over(const providers::ProviderError& error) {
  const std::chrono::milliseconds usual = error.fault == providers::Fault::quota ? 10min : 1min;
  const CoolDown* running = cool_down_of(model());
  CoolDown cool_down = running != nullptr ? *running : CoolDown{};
  cool_down.until = Clock::now() + std::max(usual, error.retry_after.value_or(0ms));
  cool_down.models.insert(model().id);
  if (error.fault == providers::Fault::quota || error.fault == providers::Fault::unreachable) cool_down.models.clear();
  sources_.cool_downs[account_of(model())] = std::move(cool_down);

  if (co_await take_fallback()) co_return true;
  if (!own_) co_return false;
  adopt(*std::exchange(own_, std::nullopt));
  co_return true;
}

net::Task<bool> Choice::take_fallback() {
  while (has_fallback()) {
    const std::string& name = sources_.config.failover[next_fallback_++];
    try {
      models::Ready ready = co_await sources_.models.resolve(name, caller(*origin_));
      const CoolDown* cooling = cool_down_of(ready.model);
      if (cooling != nullptr && (cooling->models.empty() || cooling->models.contains(ready.model.id))) continue;
      if (!own_) own_ = ready_;
      adopt(std::move(ready));
      co_return true;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      session_.notify(fmt::format("Cannot fail over to {}: {}", name, error.what()));
    }
  }
  co_return false;
}

const CoolDown* Choice::cool_down_of(const providers::Model& model) const {
  const auto found = sources_.cool_downs.find(account_of(model));
  return found != sources_.cool_downs.end() && found->second.until > Clock::now() ? &found->second : nullptr;
}

void Choice::adopt(models::Ready ready) {
  ready_ = std::move(ready);
  session_.secrets.add(sources_.models.keys().known(sources_.config, origin_->environment));
  if (prompt_.origin != origin_)
    session_.secrets.add(sources_.models.keys().known(sources_.config, prompt_.origin->environment));
  session_.secrets.add({model().key});
  if (const auto effort = session::effort_of(session_.state())) ready_.model.effort = effort;
}

models::Caller Choice::caller(const session::Origin& origin) const {
  models::Caller made{origin.environment, sources_.config, session_.prompts.stop_token()};
  made.project = session_.cwd();
  made.notify = [this](std::string text) { session_.notify(std::move(text)); };
  if (!prompt_.unattended) made.confirm = [this](auto question) { return confirm(session_, std::move(question)); };
  return made;
}

}  // namespace tenon::agent
