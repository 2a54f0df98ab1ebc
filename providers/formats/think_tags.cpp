#include "providers/formats/think_tags.hpp"

#include <algorithm>

namespace tenon::providers {
namespace {

constexpr std::string_view opening = "<think>";
constexpr std::string_view closing = "</think>";
constexpr std::size_t max_leading_space = 64;

std::string_view after_space(std::string_view text, std::string_view space = " \t\r\n") {
  return text.substr(std::min(text.find_first_not_of(space), text.size()));
}

}  // namespace

void ThinkTags::feed(std::string_view text) {
  if (state_ == State::plain) return out_(Channel::text, text);
  const std::string pending = std::exchange(held_, {}).append(text);
  text = pending;

  if (state_ == State::before) {
    const std::string_view start = after_space(text);
    if (text.size() - start.size() > max_leading_space || !opening.starts_with(start.substr(0, opening.size()))) {
      state_ = State::plain;
      return out_(Channel::text, text);
    }
    if (start.size() < opening.size()) {
      held_ = text;
      return;
    }
    text = start.substr(opening.size());
    state_ = State::inside;
  }

  if (state_ == State::inside) {
    const std::size_t end = text.find(closing);
    if (end == std::string_view::npos) {
      const std::size_t last = text.rfind('<');
      if (last != std::string_view::npos && closing.starts_with(text.substr(last))) held_ = text.substr(last);
      return out_(Channel::reasoning, text.substr(0, text.size() - held_.size()));
    }
    out_(Channel::reasoning, text.substr(0, end));
    text.remove_prefix(end + closing.size());
    state_ = State::after;
  }

  text = after_space(text, "\r\n");
  if (text.empty()) return;
  state_ = State::plain;
  out_(Channel::text, text);
}

void ThinkTags::finish() {
  out_(state_ == State::inside ? Channel::reasoning : Channel::text, std::exchange(held_, {}));
}

}  // namespace tenon::providers
