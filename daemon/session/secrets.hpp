// Keeps keys out of a session's log, and so away from its clients and its model.
#pragma once

#include <memory>

#include "protocol/types/events.hpp"

namespace tenon::session {

// Workers may read it while the loop adds a key.
class Secrets {
 public:
  Secrets() = default;
  Secrets(const Secrets& other) : keys_(other.keys()) {}
  Secrets& operator=(const Secrets& other);

  // One that is too short to be a real key is left out, as it would match ordinary text.
  void add(const std::vector<std::string>& keys);

  std::vector<std::string> all() const { return *keys(); }
  bool are_in(std::string_view text) const;
  bool are_in(const Entry& entry) const;

  // With a placeholder for each key, in whichever member it is.
  std::string hidden(std::string text) const;
  Entry hidden(Entry entry) const;
  event::Question hidden(event::Question question) const;

  // For text that comes in pieces. An end that may be the start of a key waits in `held` for the next piece.
  std::string pass(std::string& held, std::string_view piece) const;

 private:
  using Keys = std::shared_ptr<const std::vector<std::string>>;  // Longest first, as one may hold another.

  Keys keys() const;

  Keys keys_ = std::make_shared<std::vector<std::string>>();
};

// Throws Error if a call's arguments hold the placeholder, which must never take the place of a real key.
void refuse_placeholder(const ToolCall& call);

}  // namespace tenon::session
