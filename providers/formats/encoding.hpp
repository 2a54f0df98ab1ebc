// What the encoders of all formats share: the growing buffer, and the rules that make any history a valid request.
#pragma once

#include <span>

#include "providers/format.hpp"

namespace tenon::providers {

// Objects are merged, and any other value replaces what was there.
void merge_fields(json::object& into, const json::object& fields);

std::string quote(std::string_view text);
std::string data_url(const Media& media);  // As a JSON string.
inline bool is_pdf(const Media& media) { return media.mime == "application/pdf"; }

// The tokens of reasoning that stand for an effort, for models that take a number.
std::int64_t thinking_budget(const Model& model, Effort effort);

// One element of the request's list of messages, to which parts can be added until another begins.
struct Turn {
  std::string_view opening;
  std::string_view separator = ",";
  std::string_view closing = "]}";
};

// For parts that are each a whole element.
inline constexpr Turn whole_messages{.opening = "", .closing = ""};

// A call, with an id and a name that the provider allows.
struct WireCall {
  std::string id;
  std::string name;
  std::string_view arguments;
  bool renamed = false;
};

struct WireReply {
  std::string_view text;  // Empty if it is blank, and then there are calls.
  std::string_view reasoning;
  std::span<const WireCall> calls;
  Peek native;  // Null unless it is to be echoed. It never decides a call's id, name or arguments.
};

struct WireResult {
  std::string id;
  std::string_view name;
  bool failed = false;
  std::string text;  // Never blank.
  std::vector<const Media*> media;
};

class GrowingEncoder : public Encoder {
 public:
  void add_user(const std::vector<Content>& content) final;
  void add_assistant(const AssistantMessage& message, bool own) final;
  void add_result(const ToolResult& result) final;
  Request request() final;

 protected:
  GrowingEncoder(const Model& model, std::string_view path, std::string_view session);

  // These get no blank text, and only media that the model takes.
  virtual void write_text(std::string_view text) = 0;
  virtual void write_media(const Media& media) = 0;
  virtual void write_reply(const WireReply& reply) = 0;
  virtual void write_result(const WireResult& result) = 0;
  // Otherwise it follows the last result, as the user's.
  virtual bool result_holds_media(bool failed) const = 0;

  // A constructor calls these, in this order. `fields` starts the body, and `add_field` takes JSON text.
  void set_header(std::string name, std::string value);
  void set_key_header(std::string_view name, std::string_view scheme = "");
  void begin_body(json::object fields);
  void add_field(std::string_view name, std::string_view value);
  void begin_messages(std::string_view name);

  // The buffer, ready for the next part of `turn`.
  std::string& next_part(const Turn& turn);

  // The members that end an object up to which the provider should cache, or nothing if the user wants no cache.
  std::string_view cache_marker() const;
  // The object just written is the one to mark, if the request ends here.
  void mark_last_part() { mark_ = body_.size() - 1; }

  const Model& model() const { return model_; }

  static std::string tool_list(const Prefix& prefix, std::string_view opening, std::string_view schema_field,
                               std::string_view closing);

 private:
  std::string wire_id(std::string_view id) const;
  bool takes(const Media& media) const;
  void add_text(std::string_view text);
  void release_held_media();
  void end_user_side();

  Model model_;
  std::string url_;
  Headers headers_;
  std::string body_;
  const Turn* open_ = nullptr;
  bool reply_is_due_ = false;
  std::vector<WireCall> calls_;  // Of the last reply, without their arguments.
  std::vector<Media> held_media_;
  std::size_t mark_ = 0;  // Places in body_, or 0.
  std::size_t previous_mark_ = 0;
};

}  // namespace tenon::providers
