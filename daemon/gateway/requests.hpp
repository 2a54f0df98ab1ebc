// The kinds of channel that answer HTTP requests themselves. All throw Stranger, BadInput and other Errors.
#pragma once

#include "daemon/gateway/channel.hpp"
#include "protocol/net/http_server.hpp"

namespace tenon::gateway {

net::Task<net::Served> take_webhook(std::shared_ptr<Channel> channel, net::Visit visit);

// OpenAI's API below /v1/, for a visitor who has shown the channel's key.
net::Task<net::Served> answer_as_model(std::shared_ptr<Channel> channel, net::Visit visit);
inline int open_completions = 0;

net::Served json_answer(unsigned status, const json::object& body);
json::object error_body(unsigned status, std::string_view message);  // In OpenAI's shape.
net::Served error_answer(unsigned status, std::string_view message);
net::Served busy_answer();

}  // namespace tenon::gateway
