// The programs that hold keys: the user's key commands, and libsecret's secret-tool for the system's keyring.
#pragma once

#include <chrono>
#include <stop_token>
#include <vector>

#include "protocol/types/environment.hpp"

namespace tenon::models {

inline constexpr std::size_t max_key_size = 8'000;  // secret-tool takes little more.

struct KeyProgram {
  std::vector<std::string> arguments;
  std::string input;
  std::chrono::seconds timeout{60};  // Someone may have to type a passphrase.

  // Blocks, and returns what it printed. Throws Cancelled, or Error with words such as "exited with status 1".
  // Only a timeout or a stop ends its children, so an agent that it starts can remember the passphrase.
  std::string run(const Environment& environment, const std::stop_token& stop) const;
};

// Whether there is a session bus, on which a keyring could answer.
bool may_have_keyring(const Environment& environment);

KeyProgram keyring_store(const std::string& entry, const std::string& provider, std::string key);
KeyProgram keyring_lookup(const std::string& entry);
KeyProgram keyring_clear(const std::string& entry);

// Without the space around it. Throws BadInput, with words such as "is empty", if it cannot be a key.
std::string checked_key(std::string_view text);

}  // namespace tenon::models
