#include "protocol/rpc/message.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::rpc {

RpcError to_rpc_error(const std::exception& error) {
  if (const auto* coded = dynamic_cast<const RpcError*>(&error)) return *coded;
  if (dynamic_cast<const BadInput*>(&error) != nullptr) return {Code::invalid_params, error.what()};
  if (dynamic_cast<const NotFound*>(&error) != nullptr) return {Code::not_found, error.what()};
  if (dynamic_cast<const Cancelled*>(&error) != nullptr) return {Code::cancelled, error.what()};
  return {Code::internal, error.what()};
}

Message parse_message(std::string_view frame) {
  json::value value;
  try {
    value = parse_json(frame);
  } catch (const BadInput& error) {
    throw RpcError(Code::parse_error, error.what());
  }
  if (value.is_array()) throw RpcError(Code::invalid_request, "batches are not supported: send one message a line");
  const Peek peek(value);
  if (peek["jsonrpc"].text() != "2.0") throw RpcError(Code::invalid_request, R"(a message needs "jsonrpc": "2.0")");

  json::object& object = value.get_object();
  Message message{.method = std::string(peek["method"].text())};
  if (const json::value* id = object.if_contains("id")) {
    if (id->is_structured() || id->is_bool()) throw RpcError(Code::invalid_request, "an id is a string or a number");
    message.id = *id;
  }
  if (!message.method.empty()) {
    message.body = peek["params"] ? std::move(object["params"]) : json::object();
  } else if (const Peek error = peek["error"]; error && message.id) {
    message.error.emplace(static_cast<Code>(error["code"].integer()), std::string(error["message"].text()));
  } else if (object.contains("result") && message.id) {
    message.body = std::move(object["result"]);
  } else {
    throw RpcError(Code::invalid_request, "a message needs a method, or an id with a result or an error");
  }
  return message;
}

std::string request(const json::value& id, std::string_view method, const json::value& params) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"method":"{}","params":{}}})"
                     "\n",
                     serialize(id), method, serialize(params));
}

std::string notification(std::string_view method, const json::value& params) {
  return fmt::format(R"({{"jsonrpc":"2.0","method":"{}","params":{}}})"
                     "\n",
                     method, serialize(params));
}

std::string response(const json::value& id, const json::value& result) {
  return fmt::format(R"({{"jsonrpc":"2.0","id":{},"result":{}}})"
                     "\n",
                     serialize(id), serialize(result));
}

std::string error_response(const json::value& id, const RpcError& error) {
  json::object body{{"code", static_cast<int>(error.code)}, {"message", to_utf8(error.what())}};
  if (!error.data.is_null()) body["data"] = error.data;
  return serialize(json::object{{"jsonrpc", "2.0"}, {"id", id}, {"error", std::move(body)}}) + '\n';
}

}  // namespace tenon::rpc
