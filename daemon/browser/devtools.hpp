// Chromium or Chrome as a child process, and the DevTools protocol on its pipe. It opens no port.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <stop_token>
#include <vector>

#include "protocol/types/environment.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/fd.hpp"
#include "protocol/types/json.hpp"

namespace tenon::browser {

using Clock = std::chrono::steady_clock;

// The browser has crashed or was closed. Its DevTools is of no more use: make another.
struct Gone : Error {
  using Error::Error;
};

struct Launch {
  std::string program;  // A path or a name. If empty, the first of Chromium's and Chrome's usual names on the PATH.
  fs::path profile;     // It is made if need be. One browser at a time can use it.
  bool is_temporary = false;  // The profile is removed when the browser ends, however that comes about.
  bool visible = false;
  std::vector<std::string> arguments;  // Beside those for the pipe, the profile and against background traffic.
  Environment environment;             // The session's. Only what a window needs is passed on, and the proxies.
  fs::path project;                    // A program in here is the last resort.
};

// An event, or the answer to a command.
struct Message {
  json::value whole;

  Peek operator[](std::string_view key) const { return Peek(whole)[key]; }
  std::string_view method() const { return (*this)["method"].text(); }
  std::string_view session() const { return (*this)["sessionId"].text(); }  // Empty if it is the browser's own.
};

// The method of the last event that a listener gets. ["params"]["why"] says what happened.
inline constexpr std::string_view browser_gone = "Tenon.gone";

// Any thread but the loop's may use it. The browser ends when this is destroyed, and when the daemon dies.
class DevTools {
 public:
  // It is called on the thread that reads the pipe, where it may `send` but must neither `call` nor wait.
  using Listener = std::function<void(Message)>;

  // Blocks until the browser answers. Throws Error with the cause and the remedy, or Cancelled.
  DevTools(const Launch& launch, Listener on_event, const std::stop_token& stop);
  // Blocks until the browser has saved its profile and ended, for a few seconds at most.
  ~DevTools();

  // Returns the command's result. `session` is a page's, or empty for the browser itself.
  // Throws Error with the browser's words or when the time is up, Gone, or Cancelled.
  json::value call(std::string_view session, std::string_view method, json::object params, const std::stop_token& stop,
                   Clock::duration patience = std::chrono::seconds(30));

  // Does not wait. The answer has ["result"] or ["error"]["message"]; none comes if the browser ends first.
  void send(std::string_view session, std::string_view method, json::object params = {}, Listener on_answer = {});

  // Attaches to the first tab, or to a new one if there is none, and returns its session. Throws as `call` does.
  std::string attach_to_page(const std::stop_token& stop);

  bool is_alive() const;

 private:
  struct Pipe;
  std::unique_ptr<Pipe> pipe_;
};

// The program that `launch` would start. Throws NotFound, saying how to get one.
fs::path find_browser(const Launch& launch);

}  // namespace tenon::browser
