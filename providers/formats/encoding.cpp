#include "providers/formats/encoding.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view name_characters = "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_-";
constexpr std::string_view letters_and_digits = name_characters.substr(0, 62);

// A model can invent any name for a tool, and the provider then refuses the history that holds it.
std::string wire_name(std::string_view name) {
  std::string allowed(name.empty() ? "unnamed" : name.substr(0, 64));
  std::ranges::replace_if(allowed, [](char c) { return name_characters.find(c) == std::string_view::npos; }, '_');
  if (allowed[0] <= '9') allowed[0] = '_';
  return allowed;
}

void remove_nulls(json::object& object) {
  for (auto* member = object.begin(); member != object.end();) {
    if (auto* inner = member->value().if_object()) remove_nulls(*inner);
    member = member->value().is_null() ? object.erase(member) : member + 1;
  }
}

std::string left_out(const Media& media) {
  return fmt::format("[A file of type {} was left out, as this model cannot read it.]", summary(media.mime, 60));
}

}  // namespace

void merge_fields(json::object& into, const json::object& fields) {
  for (const auto& field : fields) {
    json::value& target = into[field.key()];
    if (target.is_object() && field.value().is_object()) {
      merge_fields(target.get_object(), field.value().get_object());
    } else {
      target = field.value();
    }
  }
}

std::string quote(std::string_view text) {
  std::string out;
  append_quoted(out, text);
  return out;
}

std::string data_url(const Media& media) { return quote(fmt::format("data:{};base64,{}", media.mime, media.data)); }

std::int64_t thinking_budget(const Model& model, Effort effort) {
  constexpr std::array<std::int64_t, 7> tokens{0, 1'024, 2'048, 8'192, 16'384, 24'576, 24'576};
  return std::min(tokens.at(static_cast<std::size_t>(effort)), model.max_output / 2);
}

GrowingEncoder::GrowingEncoder(const Model& model, std::string_view path, std::string_view session)
    : model_(model), url_(std::string(model.base_url).append(path)) {
  set_header("content-type", "application/json");
  if (!model.quirks.session_header.empty()) set_header(std::string(model.quirks.session_header), std::string(session));
}

void GrowingEncoder::set_header(std::string name, std::string value) {
  std::erase_if(headers_, [&](const auto& header) { return header.first == name; });
  if (!value.empty()) headers_.emplace_back(std::move(name), std::move(value));
}

void GrowingEncoder::set_key_header(std::string_view name, std::string_view scheme) {
  if (model_.key.empty()) return;
  if (model_.quirks.key_header.empty()) {
    set_header(std::string(name), std::string(scheme) + model_.key);
  } else {
    set_header(std::string(model_.quirks.key_header), model_.key);
  }
}

void GrowingEncoder::begin_body(json::object fields) {
  for (const auto& [name, value] : model_.headers) set_header(name, value);
  merge_fields(fields, model_.body);
  remove_nulls(fields);
  body_ = serialize(json::value(std::move(fields)));
  body_.pop_back();
}

void GrowingEncoder::add_field(std::string_view name, std::string_view value) {
  body_ += fmt::format(R"({}"{}":{})", body_.size() > 1 ? "," : "", name, value);
}

void GrowingEncoder::begin_messages(std::string_view name) { add_field(name, "["); }

std::string GrowingEncoder::tool_list(const Prefix& prefix, std::string_view opening, std::string_view schema_field,
                                      std::string_view closing) {
  std::string list;
  for (const ToolSpec& tool : prefix.tools) {
    list += fmt::format(R"({}{}"name":{},"description":{},"{}":{}{})", list.empty() ? "" : ",", opening,
                        quote(tool.name), quote(tool.description), schema_field, tool.schema, closing);
  }
  return '[' + list + ']';
}

std::string& GrowingEncoder::next_part(const Turn& turn) {
  if (open_ == &turn) return body_ += turn.separator;
  if (open_ != nullptr) body_.append(open_->closing) += ',';
  open_ = &turn;
  return body_ += turn.opening;
}

std::string_view GrowingEncoder::cache_marker() const {
  if (model_.cache == CacheLifetime::off) return "";
  return model_.cache == CacheLifetime::brief ? R"(,"cache_control":{"type":"ephemeral"})"
                                              : R"(,"cache_control":{"type":"ephemeral","ttl":"1h"})";
}

// An id that the provider allows is kept. Any other becomes a hash, so a call and its result always agree.
std::string GrowingEncoder::wire_id(std::string_view id) const {
  const bool nine = model_.quirks.nine_character_ids;
  const bool fits = nine ? id.size() == 9 : !id.empty() && id.size() <= 40;
  if (fits && id.find_first_not_of(nine ? letters_and_digits : name_characters) == std::string_view::npos) {
    return std::string(id);
  }
  const std::string hash = fingerprint(id);
  if (!nine) return "call_" + hash;
  std::string packed(9, '0');
  for (std::size_t n = 0; n < packed.size(); ++n) {
    packed[n] = letters_and_digits[std::stoul(hash.substr(3 * n, 3), nullptr, 16) % letters_and_digits.size()];
  }
  return packed;
}

bool GrowingEncoder::takes(const Media& media) const {
  if (is_pdf(media)) return model_.abilities.pdfs;
  constexpr std::array<std::string_view, 4> images{"image/png", "image/jpeg", "image/webp", "image/gif"};
  return model_.abilities.images && std::ranges::count(images, media.mime) > 0;
}

void GrowingEncoder::add_text(std::string_view text) {
  if (trim(text).empty()) return;
  write_text(text);
  reply_is_due_ = true;
}

void GrowingEncoder::release_held_media() {
  if (held_media_.empty()) return;
  write_text("The files from the tool results above:");
  for (const Media& media : held_media_) write_media(media);
  held_media_.clear();
}

// Providers refuse a history that starts or ends with a reply, or has two in a row.
void GrowingEncoder::end_user_side() {
  release_held_media();
  if (!reply_is_due_) add_text("Continue.");
}

void GrowingEncoder::add_user(const std::vector<Content>& content) {
  release_held_media();
  for (const Content& part : content) {
    if (const auto* text = std::get_if<Text>(&part)) {
      add_text(text->text);
    } else if (const auto& media = std::get<Media>(part); takes(media)) {
      write_media(media);
      reply_is_due_ = true;
    } else {
      add_text(left_out(media));
    }
  }
}

void GrowingEncoder::add_assistant(const AssistantMessage& message, bool own) {
  const std::string_view text = trim(message.text).empty() ? std::string_view() : message.text;
  if (text.empty() && message.calls.empty()) return;
  end_user_side();
  previous_mark_ = std::exchange(mark_, 0);

  calls_.clear();
  for (const ToolCall& call : message.calls) {
    calls_.push_back({wire_id(call.id), wire_name(call.name), call.arguments});
    calls_.back().renamed = calls_.back().name != call.name;
  }
  const json::value native = own && !message.native.empty() ? parse_json(message.native) : json::value();
  write_reply({.text = text, .reasoning = message.reasoning, .calls = calls_, .native = Peek(native)});
  for (WireCall& call : calls_) call.arguments = {};
  reply_is_due_ = false;
}

void GrowingEncoder::add_result(const ToolResult& result) {
  WireResult wire{
      .id = wire_id(result.call), .failed = result.status != ToolStatus::completed, .text = text_of(result.content)};
  if (const auto call = std::ranges::find(calls_, wire.id, &WireCall::id); call != calls_.end()) wire.name = call->name;

  const auto add_line = [&](std::string_view line) { wire.text.append(wire.text.empty() ? "" : "\n") += line; };
  for (const Content& part : result.content) {
    const auto* media = std::get_if<Media>(&part);
    if (media == nullptr) continue;
    if (!takes(*media)) {
      add_line(left_out(*media));
    } else if (result_holds_media(wire.failed)) {
      wire.media.push_back(media);
    } else {
      held_media_.push_back(*media);
      add_line("[The file follows the tool results.]");
    }
  }
  if (trim(wire.text).empty()) wire.text = wire.media.empty() ? "(no output)" : "(see the file)";
  write_result(wire);
  reply_is_due_ = true;
}

// Markers are pieces of their own, so moving them changes no byte of the buffer. The earlier one is where the last
// request ended: the provider looks back only 20 blocks from a marker, and one step can add more.
Request GrowingEncoder::request() {
  end_user_side();
  Request request{.url = url_, .headers = headers_};
  const std::string_view body = body_;
  std::size_t sent = 0;
  for (const std::size_t mark : {previous_mark_, mark_}) {
    if (mark == 0 || cache_marker().empty()) continue;
    request.body.insert(request.body.end(), {body.substr(sent, mark - sent), cache_marker()});
    sent = mark;
  }
  request.body.push_back(body.substr(sent));
  if (!open_->closing.empty()) request.body.push_back(open_->closing);
  request.body.emplace_back("]}");
  return request;
}

}  // namespace tenon::providers
