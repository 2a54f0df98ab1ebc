#include <fmt/format.h>

#include "protocol/rpc/acp.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/text.hpp"

namespace tenon::acp {
namespace {

using namespace event;

json::object text_block(std::string_view text) { return {{"type", "text"}, {"text", text}}; }

json::object block(const Content& content) {
  if (const auto* text = std::get_if<Text>(&content)) return text_block(text->text);
  const auto& media = std::get<Media>(content);
  if (media.mime.starts_with("image/")) return {{"type", "image"}, {"mimeType", media.mime}, {"data", media.data}};
  return {{"type", "resource"}, {"resource", {{"uri", "attachment:"}, {"mimeType", media.mime}, {"blob", media.data}}}};
}

json::object call_content(json::object block) { return {{"type", "content"}, {"content", std::move(block)}}; }

json::array list_of(json::object item) {
  json::array list;
  list.emplace_back(std::move(item));
  return list;
}

json::object diff_content(const FileDiff& diff, bool v1) {
  if (v1) {
    return {{"type", "diff"}, {"path", diff.path}, {"oldText", to_json(diff.old_text)}, {"newText", diff.new_text}};
  }
  const std::string patch = fmt::format("diff --git {0} {0}\n--- {1}\n+++ {0}\n{2}", diff.path,
                                        diff.old_text ? diff.path : "/dev/null", diff.hunks);
  return {{"type", "diff"},
          {"changes", list_of({{"operation", diff.old_text ? "modify" : "add"}, {"path", diff.path}})},
          {"patch", {{"format", "git_patch"}, {"text", patch}}}};
}

json::object call_fields(const CallMade& call) {
  json::array locations;
  for (const std::string& path : call.paths) locations.emplace_back(json::object{{"path", path}});
  return {{"toolCallId", call.id},
          {"name", call.tool},
          {"title", call.title},
          {"kind", name_of(call.kind)},
          {"status", "pending"},
          {"locations", std::move(locations)},
          {"rawInput", parse_json(call.arguments)}};
}

json::array config_options(const Options& options, bool v1) {
  json::array list;
  for (const Option& option : options.all) {
    json::array choices;
    for (const auto& [value, description] : option.choices) {
      json::object choice{{"value", value}, {"name", value}};
      if (!description.empty()) choice["description"] = description;
      choices.emplace_back(std::move(choice));
    }
    list.emplace_back(json::object{{v1 ? "id" : "configId", option.id},
                                   {"name", option.name},
                                   {"category", option.category},
                                   {"type", "select"},
                                   {"currentValue", option.value},
                                   {"options", std::move(choices)}});
  }
  return list;
}

class UpdateWriter {
 public:
  explicit UpdateWriter(const Dialect& dialect) : dialect_(dialect), v1_(dialect.version == 1) {}

  void operator()(const UserMessage& message) {
    json::array blocks;
    for (const Content& part : message.content) blocks.emplace_back(block(part));
    if (!v1_) return add("user_message", {{"messageId", message.id}, {"content", std::move(blocks)}});
    for (auto& part : blocks) add("user_message_chunk", {{"messageId", message.id}, {"content", std::move(part)}});
  }

  void operator()(const Reply& reply) {
    const std::string id = reply.reasoning ? reply.id + "-thought" : reply.id;
    if (reply.replaces && !v1_) {
      add(reply.reasoning ? "agent_thought" : "agent_message",
          {{"messageId", id}, {"content", reply.text.empty() ? json::array() : list_of(text_block(reply.text))}});
    } else if (!reply.text.empty()) {
      add(reply.reasoning ? "agent_thought_chunk" : "agent_message_chunk",
          {{"messageId", id}, {"content", text_block(reply.text)}});
    }
  }

  void operator()(const CallMade& call) { add(v1_ ? "tool_call" : "tool_call_update", call_fields(call)); }

  void operator()(const CallStarted& call) {
    add("tool_call_update", {{"toolCallId", call.id}, {"status", "in_progress"}});
  }

  void operator()(const CallOutput& output) {
    if (v1_) {
      add("tool_call_update",
          {{"toolCallId", output.id}, {"content", list_of(call_content(text_block(output.recent)))}});
    } else {
      add("tool_call_content_chunk", {{"toolCallId", output.id}, {"content", call_content(text_block(output.added))}});
    }
  }

  void operator()(const ToolResult& result) {
    json::array content;
    for (const FileDiff& diff : result.diffs) content.emplace_back(diff_content(diff, v1_));
    for (const Content& part : result.content) content.emplace_back(call_content(block(part)));
    const ToolStatus status = v1_ && result.status == ToolStatus::cancelled ? ToolStatus::failed : result.status;
    add("tool_call_update",
        {{"toolCallId", result.call}, {"status", name_of(status)}, {"content", std::move(content)}});
  }

  void operator()(const Todos& todos) {
    json::array entries;
    for (const auto& [content, status] : todos.items) {
      entries.emplace_back(json::object{{"content", content}, {"priority", "medium"}, {"status", name_of(status)}});
    }
    if (v1_) return add("plan", {{"entries", std::move(entries)}});
    add("plan_update", {{"plan", {{"type", "items"}, {"planId", "todo"}, {"entries", std::move(entries)}}}});
  }

  void operator()(const ContextUse& use) {
    json::object fields{{"used", use.used}, {"size", use.size}};
    if (use.session.unpriced == 0) fields["cost"] = {{"amount", use.session.cost}, {"currency", "USD"}};
    fields["_meta"].emplace_object()["tenon"] = to_json(use.session);
    add("usage_update", std::move(fields));
  }

  void operator()(const Notice& notice) {
    if (dialect_.notices) return add("notice", {{"severity", "warning"}, {"title", notice.text}});
    add("agent_thought_chunk", {{"content", text_block("\n[tenon] " + notice.text + "\n")}});
  }

  void operator()(const Title& title) { add("session_info_update", {{"title", title.text}}); }

  void operator()(const Options& options) {
    add("config_option_update", {{"configOptions", config_options(options, v1_)}});
    for (const Option& option : options.all) {
      if (v1_ && option.category == "mode") add("current_mode_update", {{"currentModeId", option.value}});
    }
  }

  void operator()(const State& state) {
    if (v1_) return;
    json::object fields{{"state", name_of(state.activity)}};
    if (state.ended) {
      fields["stopReason"] = stop_reason(state.ended->stop);
      fields["_meta"] = json::object{{"tenon", to_json(*state.ended)}};
      if (const auto& error = state.ended->error; error && state.ended->stop == Stop::error) {
        fields["error"] = {{"code", static_cast<int>(rpc::Code::internal)}, {"message", *error}};
      }
    }
    add("state_update", std::move(fields));
  }

  void operator()(const ReplayComplete& /*unused*/) {
    if (!v1_) add("replay_complete", {});
  }

  void operator()(const Compacting& compacting) {
    if (!dialect_.compaction) {
      if (compacting.status == CompactionStatus::completed) (*this)(Notice{"Compacted. /summary shows the summary."});
      return;
    }
    json::object fields{{"compactionId", compacting.id}, {"status", name_of(compacting.status)}};
    if (compacting.status == CompactionStatus::completed) fields["summary"] = list_of(text_block(compacting.text));
    if (compacting.status == CompactionStatus::failed) fields["error"] = compacting.text;
    add("compaction_update", std::move(fields));
  }

  void operator()(const Commands& commands) {
    json::array list;
    for (const auto& [name, description, hint] : commands.all) {
      json::object command{{"name", name}, {"description", description}};
      if (!hint.empty()) command["input"].emplace_object()["hint"] = hint;
      if (!hint.empty() && !v1_) command["input"].get_object()["type"] = "text";
      if (!v1_) command["type"] = "command";
      list.emplace_back(std::move(command));
    }
    add("available_commands_update", {{"availableCommands", std::move(list)}});
  }

  void operator()(const Extension& /*unused*/) {}

  std::vector<json::object> written;

 private:
  void add(std::string_view kind, json::object fields) {
    fields["sessionUpdate"] = kind;
    written.push_back(std::move(fields));
  }

  const Dialect& dialect_;
  bool v1_;
};

json::array permission_options(const std::vector<Offer>& offers) {
  json::array options;
  for (const auto& [id, label, kind] : offers)
    options.emplace_back(json::object{{"optionId", id}, {"name", label}, {"kind", name_of(kind)}});
  return options;
}

json::object confirmation_params(const Confirmation& confirmation, bool v1) {
  const std::vector<Offer> plain{{std::string(Answer::allow), confirmation.yes, OfferKind::allow_once},
                                 {std::string(Answer::reject), "Stop", OfferKind::reject_once}};
  json::object params{{"options", permission_options(confirmation.offers.empty() ? plain : confirmation.offers)}};
  if (v1) {  // It can ask only about a tool call.
    params["toolCall"] = {{"toolCallId", "tenon-" + random_id()},
                          {"title", confirmation.title},
                          {"content", list_of(call_content(text_block(confirmation.details)))}};
  } else {
    params["title"] = confirmation.title;
    params["description"] = confirmation.details;
  }
  return params;
}

json::object permission_params(const Permission& permission, bool v1) {
  json::array content;
  if (v1 && !permission.details.empty()) content.emplace_back(call_content(text_block(permission.details)));
  for (const FileDiff& diff : permission.diffs) content.emplace_back(diff_content(diff, v1));
  json::object call = call_fields(permission.call);
  call["content"] = std::move(content);

  json::object params{{"options", permission_options(permission.offers)}};
  if (v1) {
    params["toolCall"] = std::move(call);
  } else {
    params["title"] = permission.call.title;
    if (!permission.details.empty()) params["description"] = permission.details;
    params["subject"] = {{"type", "tool_call"}, {"toolCall", std::move(call)}};
  }
  return params;
}

json::object inquiry_params(const Inquiry& inquiry) {
  std::string message = inquiry.text;
  for (std::size_t n = 0; n < inquiry.choices.size(); ++n)
    message += fmt::format("\n{}. {}", n + 1, inquiry.choices[n]);
  const json::object properties{{"answer", {{"type", "string"}, {"title", "Answer"}}}};
  json::object params{
      {"mode", "form"},
      {"message", message},
      {"requestedSchema", {{"type", "object"}, {"properties", properties}, {"required", json::array(1, "answer")}}}};
  params["_meta"].emplace_object()["tenon"] = {{"question", inquiry.text}, {"choices", to_json(inquiry.choices)}};
  if (!inquiry.call.empty()) params["toolCallId"] = inquiry.call;
  return params;
}

}  // namespace

json::object options_result(const Dialect& dialect, const Options& options) {
  json::object result{{"configOptions", config_options(options, dialect.version == 1)}};
  for (const Option& option : options.all) {
    if (dialect.version != 1 || option.category != "mode") continue;
    json::array modes;
    for (const auto& [value, description] : option.choices) {
      modes.emplace_back(json::object{{"id", value}, {"name", value}, {"description", description}});
    }
    result["modes"] = {{"currentModeId", option.value}, {"availableModes", std::move(modes)}};
  }
  return result;
}

std::vector<json::object> updates(const Dialect& dialect, const Event& event) {
  UpdateWriter writer(dialect);
  std::visit(writer, event);
  return std::move(writer.written);
}

std::optional<Request> ask(const Dialect& dialect, std::string_view session, const Question& question) {
  Request request;
  if (const auto* permission = std::get_if<Permission>(&question)) {
    request = {"session/request_permission", permission_params(*permission, dialect.version == 1)};
  } else if (const auto* confirmation = std::get_if<Confirmation>(&question)) {
    request = {"session/request_permission", confirmation_params(*confirmation, dialect.version == 1)};
  } else if (dialect.forms) {
    request = {"elicitation/create", inquiry_params(std::get<Inquiry>(question))};
  } else {
    return std::nullopt;
  }
  request.params["sessionId"] = session;
  return request;
}

}  // namespace tenon::acp
