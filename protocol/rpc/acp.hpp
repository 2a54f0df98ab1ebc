// The Agent Client Protocol's shapes, in versions 1 and 2, for tenon's own types.
#pragma once

#include "protocol/types/events.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/methods.hpp"

namespace tenon::acp {

// What a connection has agreed on.
struct Dialect {
  int version = 0;  // 0 before `initialize`.
  bool notices = false;
  bool forms = false;
  bool compaction = false;
};
BOOST_DESCRIBE_STRUCT(Dialect, (), (version, notices, forms, compaction))

// Throws RpcError if there is no common version.
Dialect negotiate(const method::Initialize& request);
json::object initialize_result(const Dialect& dialect);

// The members that describe a session's options in the results of new, load and resume.
json::object options_result(const Dialect& dialect, const event::Options& options);

// The `update` objects that tell of an event: none where the version has no way to say it.
std::vector<json::object> updates(const Dialect& dialect, const event::Event& event);

struct Request {
  std::string_view method;
  json::object params;
};

// Nothing if the client cannot be asked this.
std::optional<Request> ask(const Dialect& dialect, std::string_view session, const event::Question& question);

// From the result of such a request. Empty if the user declined, and nothing if they gave no answer.
std::optional<event::Answer> answer(const json::value& result);

std::string_view stop_reason(Stop stop);

// Throws BadInput.
std::vector<Content> prompt_content(const std::vector<json::value>& blocks);

}  // namespace tenon::acp
