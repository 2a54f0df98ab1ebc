#pragma once

#include <deque>

#include "daemon/gateway/channel.hpp"
#include "daemon/gateway/platforms/platform.hpp"

namespace tenon::gateway {

// A post that may change later. It is sent as it is when its turn comes, and not at all while it has no text.
struct Card {
  Post post;
  std::string sent_text;
  bool is_queued = false;
  bool is_shown = false;  // It may have been seen.
  bool is_stored = false;
  bool is_refused = false;
  std::optional<Place> place;  // Once it has arrived.
  std::function<void()> on_tried;
};
using CardPtr = std::shared_ptr<Card>;

// Sends one chat's posts in order, at the platform's pace, and again until each has arrived or is refused.
class Outbox : public std::enable_shared_from_this<Outbox> {
 public:
  Outbox(std::shared_ptr<Channel> channel, std::shared_ptr<Platform> platform, std::string chat)
      : channel_(std::move(channel)), platform_(std::move(platform)), chat_(std::move(chat)) {}

  void say(std::string_view text);  // It is stored until it is sent.
  void say_again(const Ledger::Unsent& unsent);
  void wait_first();               // The daemon before this one may just have posted.
  void show(const CardPtr& card);  // Sends it, or edits it where the platform can.

  // Without keys, control characters or blank pieces.
  std::vector<std::string> pieces_of(std::string_view text, std::size_t room) const;
  const Platform::Manners& manners() const { return platform_->manners; }
  bool is_sending() const { return is_sending_; }

 private:
  static net::Task<> send_all(std::shared_ptr<Outbox> self);
  net::Task<bool> try_to_send(Card& card);

  std::shared_ptr<Channel> channel_;
  std::shared_ptr<Platform> platform_;
  std::string chat_;
  std::deque<CardPtr> queue_;
  bool is_sending_ = false;
};

}  // namespace tenon::gateway
