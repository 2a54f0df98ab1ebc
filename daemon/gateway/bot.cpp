#include "daemon/gateway/bot.hpp"

#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

// The longest wait keeps a day's tries under the 1,000 for which Discord takes a bot's token away.
net::Task<> stay_connected(std::shared_ptr<Channel> channel, std::shared_ptr<Platform> platform) try {
  using namespace std::chrono_literals;
  constexpr std::chrono::milliseconds shortest = 250ms, longest = 2min;
  for (auto wait = shortest;; wait = std::min(wait * 2, longest)) {
    const auto began = std::chrono::steady_clock::now();
    try {
      co_await platform->listen();
    } catch (const std::exception& error) {
      if (channel->closing.stop_requested()) co_return;
      channel->state = "failed";
      channel->report(error);
      if (dynamic_cast<const Refused*>(&error) != nullptr) wait = std::max<std::chrono::milliseconds>(wait, 30s);
    }
    if (std::chrono::steady_clock::now() - began > longest) wait = shortest;
    co_await net::sleep(wait, channel->closing.get_token());
  }
} catch (const Cancelled&) {
  co_return;
}

}  // namespace

Bot::Bot(std::shared_ptr<Channel> channel) : channel_(std::move(channel)) {
  const auto line = std::make_shared<Line>();
  line->url = url_of(channel_->name, channel_->settings());
  line->tokens = channel_->tokens;
  line->environment = channel_->origin->environment;
  line->stop = channel_->closing.get_token();
  line->connected = [channel = channel_] {
    if (std::exchange(channel->state, "ready") != "ready") channel->problem.clear();
  };
  line->report = [channel = channel_](const Error& error) { channel->report(error); };
  line->cursor = [channel = channel_] { return channel->ledger.cursor(); };
  line->set_cursor = [channel = channel_](const std::string& cursor) { channel->ledger.set_cursor(cursor); };
  // The line may outlive this.
  const auto alive = [this, stop = line->stop]() -> Bot& { return stop.stop_requested() ? throw Cancelled() : *this; };
  line->hear = [alive](Heard heard) { return alive().hear(std::move(heard)); };
  line->lost = [alive](std::string_view post) {
    for (const auto& each : alive().chats_) each.second->lose(post);
  };
  line->is_listed = [alive](std::string sender) { return alive().welcomes(std::move(sender)); };

  platform_ = channel_->kind.make(line);
  for (const Ledger::Unsent& unsent : channel_->ledger.unsent()) {
    chat(unsent.chat).outbox->wait_first();
    chat(unsent.chat).outbox->say_again(unsent);
  }
  channel_->state = "connecting";
  net::spawn(stay_connected(channel_, platform_));
}

Chat& Bot::chat(const std::string& id) {
  std::shared_ptr<Chat>& chat = chats_[id];
  if (!chat) chat = std::make_shared<Chat>(channel_, platform_, id);
  return *chat;
}

bool Bot::is_listed(const std::string& sender, std::string_view alias) const {
  const auto is_sender = [&](std::string_view listed) {
    listed = trim(listed);
    listed.remove_prefix(listed.starts_with('+') ? 1 : 0);  // As in a phone number.
    return !listed.empty() && (listed == sender || listed == alias);
  };
  if (std::ranges::any_of(channel_->settings().senders, is_sender)) return true;
  channel_->stranger = summary(sender, 100);
  return false;
}

// In both, `refresh` throws if the bot has gone meanwhile.
net::Task<bool> Bot::welcomes(std::string sender) {
  const auto channel = channel_;
  co_await channel->refresh();
  co_return is_listed(sender);
}

net::Task<> Bot::hear(Heard heard) {
  const auto channel = channel_;
  co_await channel->refresh();
  if (!is_listed(heard.sender, heard.alias) || channel->ledger.heard(heard.id)) co_return;
  std::erase_if(chats_, [](const auto& each) { return each.second->is_at_rest(); });
  chat(heard.chat).hear(heard);
}

}  // namespace tenon::gateway
