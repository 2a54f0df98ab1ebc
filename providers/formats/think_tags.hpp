#pragma once

#include <cstdint>

#include "providers/format.hpp"

namespace tenon::providers {

// Servers without a reasoning parser leave <think>...</think> at the start of a reply's text. This takes it out again,
// wherever the text is split. Later in a reply, the tags are text like any other.
class ThinkTags {
 public:
  explicit ThinkTags(OnDelta out) : out_(std::move(out)) {}

  void feed(std::string_view text);
  // Hands over what was held back because it might have become a tag.
  void finish();

 private:
  enum class State : std::uint8_t { before, inside, after, plain };

  OnDelta out_;
  State state_ = State::before;
  std::string held_;
};

}  // namespace tenon::providers
