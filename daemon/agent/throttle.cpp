#include "daemon/agent/throttle.hpp"

#include <fmt/format.h>

#include "providers/retry.hpp"

namespace tenon::agent {

Throttle::Pass::Pass(std::shared_ptr<Throttle> throttle) : round_(throttle->round_) {
  Throttle* const own = throttle.get();
  ++own->under_way_;
  throttle_ = {own, [held = std::move(throttle)](Throttle* /*own*/) {
                 --held->under_way_;
                 held->room_.ring();
               }};
}

net::Task<Throttle::Pass> Throttle::admit(std::shared_ptr<Throttle> throttle, std::stop_token stop) {
  const auto has_room = [&] { return throttle->under_way_ + 1 <= throttle->width_; };
  while (true) {
    if (const auto left = throttle->until_ - std::chrono::steady_clock::now(); left.count() > 0) {
      co_await net::sleep(std::chrono::ceil<std::chrono::milliseconds>(left), stop);
    } else if (has_room()) {
      co_return Pass(throttle);
    } else {
      co_await throttle->room_.wait(has_room, net::Deadline::max(), stop);
    }
  }
}

void Throttle::Pass::succeeded() const {
  if (!throttle_) return;
  throttle_->strikes_ = 0;
  throttle_->width_ += 0.25;
}

bool Throttle::Pass::backs_off(const providers::ProviderError& error) const {
  constexpr int max_strikes = 15;  // Enough to outlast a limit by the minute.
  constexpr std::chrono::minutes longest_wait{15};
  const bool is_limit = error.status == 429 || error.status == 503 || error.status == 529;
  if (!throttle_ || !is_limit || error.fault != providers::Fault::transient) return false;

  Throttle& all = *throttle_;
  const bool is_news = round_ == all.round_;
  const int strikes = std::max(all.strikes_ + (is_news ? 1 : 0), 1);
  const auto wait = error.retry_after ? error.retry_after : providers::retry_delay(error, strikes, max_strikes);
  if (!wait || *wait > longest_wait || strikes > max_strikes) return false;
  if (is_news || error.retry_after) all.until_ = std::max(all.until_, net::in(*wait));
  if (!is_news) return true;
  ++all.round_;
  all.strikes_ = strikes;
  all.width_ = std::max(all.under_way_ / 2, 1);
  if (all.on_hold) {
    all.on_hold(fmt::format("The provider is limiting requests. All items wait {:.1f} s, and then go {} at a time.",
                            std::chrono::duration<double>(*wait).count(), all.width_));
  }
  return true;
}

}  // namespace tenon::agent
