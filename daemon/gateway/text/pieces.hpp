// Getting text through a chat platform as it is. No I/O.
#pragma once

#include <string>
#include <vector>

namespace tenon::gateway {

// Pieces of at most `room` bytes, which is 8 or more, cut between lines or words where there are any. A byte in
// `escaped` counts twice. Put together they are the text again.
std::vector<std::string> split(std::string_view text, std::size_t room, std::string_view escaped = "");

inline constexpr std::string_view discord_markup = "\\*_~`|<>[]#-@:";
std::string for_discord(std::string_view text);

std::string for_slack(std::string_view text);
// What was typed, from Slack's form of it. Mentions of `self` are left out.
std::string from_slack(std::string_view text, std::string_view self);

// WhatsApp has no way to escape, but leaves a monospaced text alone. That adds six characters, and one to each
// backtick.
std::string for_whatsapp(std::string_view text);

// In UTF-16 units, as Telegram counts.
struct Stretch {
  std::size_t offset = 0;
  std::size_t length = 0;

  bool operator==(const Stretch&) const = default;
};
// Each @name, which Telegram would make a mention.
std::vector<Stretch> names_in(std::string_view text);

// Without any `word`, and without the space around what is left.
std::string without(std::string text, std::string_view word);

}  // namespace tenon::gateway
