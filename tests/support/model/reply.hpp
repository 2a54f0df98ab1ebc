// What the scripted model answers to one request, in no format's terms. Replies add up:
//
//   thinks("Look first.") + says("Reading it.") + holds() + calls("read", {{"path", "a.txt"}})
#pragma once

#include <optional>
#include <variant>
#include <vector>

#include "protocol/types/json.hpp"
#include "tests/support/model/http_server.hpp"

namespace tenon::test {

struct Says {
  std::string text;
};
struct Thinks {
  std::string text;
};
struct Calls {
  std::string name;
  std::string arguments;          // Sent as they are, so they may be cut off or no JSON at all.
  std::optional<std::string> id;  // Made up if absent; left out if empty.
  std::optional<int> index;       // Chat only: in place of the call's position.
};
struct Holds {};
struct Drops {};

enum class Finish { end, calls, length, refusal };

// What every reply reports as its size.
inline constexpr int output_tokens = 10;

struct Reply {
  std::vector<std::variant<Says, Thinks, Calls, Holds, Drops>> parts;
  std::optional<Finish> finish;  // If absent, it follows from whether there are calls.
  int status = 200;              // Any other sends `error` in the format's own shape.
  std::string error;
  Headers headers;
  std::optional<std::string> body;  // In place of all that the format would send.
};

inline Reply says(std::string text) { return {{Says{std::move(text)}}}; }

// Reasoning, signed where the format signs it.
inline Reply thinks(std::string text) { return {{Thinks{std::move(text)}}}; }

inline Reply calls(Calls call) { return {{std::move(call)}}; }
inline Reply calls(std::string tool, const json::object& arguments) {
  return calls(Calls{std::move(tool), serialize(arguments)});
}
inline Reply runs(std::string_view command) { return calls("bash", {{"command", command}}); }

// Goes silent until the test releases it, or the client hangs up.
inline Reply holds() { return {{Holds{}}}; }

// Closes the connection in mid-stream.
inline Reply drops() { return {{Drops{}}}; }

inline Reply finishes(Finish finish) { return {.finish = finish}; }

inline Reply fails(int status, std::string message, Headers headers = {}) {
  return {.status = status, .error = std::move(message), .headers = std::move(headers)};
}

inline Reply sends(int status, std::string body, Headers headers = {}) {
  return {.status = status, .headers = std::move(headers), .body = std::move(body)};
}

// A failure stands for the whole reply.
inline Reply operator+(Reply first, const Reply& second) {
  if (second.status != 200) return second;
  first.parts.insert(first.parts.end(), second.parts.begin(), second.parts.end());
  if (second.finish) first.finish = second.finish;
  return first;
}

}  // namespace tenon::test
