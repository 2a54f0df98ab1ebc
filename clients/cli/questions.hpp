#pragma once

#include <deque>

#include "clients/cli/client.hpp"
#include "protocol/types/events.hpp"

namespace tenon::cli {

// What session/request_permission and elicitation/create are answered with.
json::object permission_result(const event::Answer& answer);
json::object inquiry_result(std::string_view answer);

// Puts the daemon's questions to the person at the terminal, one at a time.
class Questions {
 public:
  explicit Questions(Client& client) : client_(client) {}

  void add(rpc::Message request);
  void withdraw(const json::value& id);

  bool waiting() const { return !requests_.empty(); }
  // Call when standard input has a line.
  void read_answer();

 private:
  void show_first() const;

  Client& client_;
  std::deque<rpc::Message> requests_;
};

}  // namespace tenon::cli
