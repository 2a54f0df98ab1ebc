// A wire format is an encoder and a decoder. Neither does any I/O.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "protocol/types/conversation.hpp"
#include "protocol/types/error.hpp"
#include "providers/model.hpp"

namespace tenon::providers {

using Headers = std::vector<std::pair<std::string, std::string>>;

enum class Channel { text, reasoning };
using OnDelta = std::function<void(Channel, std::string_view)>;

class Decoder;

struct Request {
  std::string url;
  Headers headers;
  std::vector<std::string_view> body;  // A few pieces of the encoder's buffers, valid until it is next changed.
  std::function<std::unique_ptr<Decoder>(OnDelta)> decoder;  // If set, in place of the format's. Valid as long.
};

// Holds a conversation in the provider's form. Each entry is encoded once, when it is added, and its bytes stay.
// The caller adds a call's result, in call order, before any other message; it never adds a failed reply.
class Encoder {
 public:
  virtual ~Encoder() = default;

  virtual void add_user(const std::vector<Content>& content) = 0;
  // `own`: this model wrote it under this prefix, so its reasoning and native blocks are echoed. Else they are dropped.
  virtual void add_assistant(const AssistantMessage& message, bool own) = 0;
  virtual void add_result(const ToolResult& result) = 0;

  virtual Request request() = 0;
};

// Builds one reply from the data of its server-sent events.
class Decoder {
 public:
  virtual ~Decoder() = default;

  // Throws ProviderError for an error event.
  virtual void on_event(std::string_view data) = 0;

  // At the end of the stream. Throws a retryable ProviderError if the format's end marker has not come.
  // A call's id is as the provider gave it, so it may be empty or repeated.
  virtual AssistantMessage finish() = 0;

  // What the provider has reported so far, and will bill even if the reply fails.
  virtual Usage usage() const = 0;
};

struct Format {
  std::string_view name;
  // `session` is for providers that route by a cache key.
  std::unique_ptr<Encoder> (*encoder)(const Model& model, const Prefix& prefix, std::string_view session);
  std::unique_ptr<Decoder> (*decoder)(const Model& model, OnDelta on_delta);
};

}  // namespace tenon::providers
