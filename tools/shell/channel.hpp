// What the daemon and the runner say to each other over Unix sockets: lists of byte strings, with descriptors.
//
// On the runner's socket the daemon sends one request for each command:
//   folder, umask, input, number of arguments, arguments..., NAME=value...   with the control socket, stdout and stderr
// On that control socket it then talks to the command's supervisor in the words below. Closing it ends the command's
// processes. The other side closes it once they are all gone.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "protocol/types/fd.hpp"

namespace tenon::tools {

namespace word {
// To a runner in the sandbox, with orders.
inline constexpr const char* enclose = "enclose";  // Once, at its start. The answer is `ready` or `failed`.
inline constexpr const char* prepare = "prepare";  // Before each request.
inline constexpr const char* socket = "socket";    // With a family, and the descriptor on which to hand one back.
inline constexpr const char* ready = "ready";      // From a container, unasked: then its variables.
// To the supervisor.
inline constexpr const char* list = "list";  // Asks for `running`.
// From the supervisor.
inline constexpr const char* failed = "failed";        // It did not start: why.
inline constexpr const char* guard = "guard";          // With the descriptor on which it asks leave to make files.
inline constexpr const char* input = "input";          // With the pipe or terminal to type into.
inline constexpr const char* finished = "finished";    // It exited and left nothing: the wait status.
inline constexpr const char* lingering = "lingering";  // It exited and left processes: the wait status.
inline constexpr const char* running = "running";      // The supervisor's pid, then the processes' names.
}  // namespace word

struct Message {
  std::vector<std::string> fields;  // At least one.
  std::vector<Fd> descriptors;      // Three at most.

  int number(std::size_t field) const;
};

// False if the other side is gone.
bool send_message(const Fd& socket, const std::vector<std::string>& fields, const std::vector<int>& descriptors = {});

// Nothing if the other side is gone.
std::optional<Message> receive_message(const Fd& socket);

}  // namespace tenon::tools
