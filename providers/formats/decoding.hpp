// What the decoders of all formats share: parsing events, passing deltas on, and checking calls.
#pragma once

#include <algorithm>

#include "providers/errors.hpp"

namespace tenon::providers {

// The most calls, or blocks of any kind, in one reply.
inline constexpr std::size_t max_blocks = 2048;

// The problem of a call in which the reply reached its limit.
inline constexpr std::string_view cut_short =
    "Your output was cut short before this call's arguments were complete, so the call was not run. "
    "Make it again, and split large content over several smaller calls.";

// Throws ProviderError when a list of `size` may not grow.
void check_room(std::size_t size);

// The block that a stream calls `index`, made if it is new. Indexes are names, so no value of one takes memory.
template <class Block>
Block& block_at(std::vector<Block>& blocks, std::int64_t index) {
  const auto found =
      std::find_if(blocks.rbegin(), blocks.rend(), [&](const Block& each) { return each.index == index; });
  if (found != blocks.rend()) return *found;
  check_room(blocks.size());
  return blocks.emplace_back(Block{.index = index});
}

// A count of tokens, in a range where sums cannot overflow.
inline std::int64_t tokens(Peek count) { return std::clamp<std::int64_t>(count.integer(), 0, 1'000'000'000'000); }

// Arguments as text, also from servers that send an object where the format has a string.
std::string argument_text(Peek arguments);

bool is_json_object(std::string_view text);

class EventDecoder : public Decoder {
 public:
  void on_event(std::string_view data) final;
  AssistantMessage finish() final;
  Usage usage() const final { return message_.usage; }

 protected:
  explicit EventDecoder(OnDelta on_delta) : on_delta_(std::move(on_delta)) {}

  // Gets every event but those that have an "error". The event's memory is gone when it returns.
  virtual void take(Peek event) = 0;
  virtual void take_done_marker() {}
  // Fills in the calls, with their arguments as they came, and `native`.
  virtual void complete() = 0;

  void emit(Channel channel, std::string_view delta);
  void count(std::string_view kept);  // Throws Error when the reply has grown too long.
  void note_model(Peek name);
  [[noreturn]] static void fail(Peek error);

  AssistantMessage message_;  // Its stop is `end` unless the reply was cut short or refused.
  bool ended_ = false;

 private:
  std::string rejoin_surrogates(std::string_view data);

  OnDelta on_delta_;
  std::string high_surrogate_;
  std::size_t size_ = 0;
};

}  // namespace tenon::providers
