#pragma once

#include <functional>

#include <sys/types.h>

#include "protocol/types/environment.hpp"
#include "protocol/types/events.hpp"

namespace tenon::session {

// What a client's process runs with. It holds keys, so it is never stored or logged.
struct Origin {
  Environment environment;
  mode_t umask = 022;
};

using QuestionId = std::int64_t;

// Gets nothing if no answer was given.
using OnAnswer = std::function<void(std::optional<event::Answer>)>;

// A connection, as sessions see it. No call comes back into the session before it returns.
class Client {
 public:
  virtual ~Client() = default;

  // `seq` is that of the entry which the event comes from, or 0.
  virtual void tell(std::string_view session, const event::Event& event, Seq seq) = 0;

  // False if this client cannot be asked such a question.
  virtual bool ask(std::string_view session, QuestionId id, const event::Question& question, OnAnswer on_answer) = 0;
  virtual void withdraw(QuestionId id) = 0;
};

}  // namespace tenon::session
