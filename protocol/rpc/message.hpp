// JSON-RPC 2.0 messages. Those that are written end with their newline.
#pragma once

#include <exception>
#include <optional>

#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"

namespace tenon::rpc {

enum class Code {
  parse_error = -32700,
  invalid_request = -32600,
  unknown_method = -32601,
  invalid_params = -32602,
  internal = -32603,
  cancelled = -32800,
  not_found = -32002,
  unsupported_version = -32022,
};

struct RpcError : Error {
  RpcError(Code code, const std::string& message, json::value data = {})
      : Error(message), code(code), data(std::move(data)) {}

  Code code;
  json::value data;
};

// Gives each of tenon's kinds of error its code.
RpcError to_rpc_error(const std::exception& error);

struct Message {
  std::optional<json::value> id;  // Absent in a notification.
  std::string method;             // Empty in a response.
  json::value body;               // The params or the result.
  std::optional<RpcError> error;
};

// Throws RpcError.
Message parse_message(std::string_view frame);

std::string request(const json::value& id, std::string_view method, const json::value& params);
std::string notification(std::string_view method, const json::value& params);
std::string response(const json::value& id, const json::value& result);
std::string error_response(const json::value& id, const RpcError& error);

}  // namespace tenon::rpc
