#include "daemon/hooks/transcript.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>

#include "daemon/hooks/forms.hpp"
#include "protocol/types/error.hpp"
#include "tools/toolbox.hpp"

namespace tenon::hooks {
namespace {

json::object message_of(const AssistantMessage& reply, const tools::Workspace& workspace) {
  json::array blocks;
  if (!reply.text.empty()) blocks.push_back(json::object{{"type", "text"}, {"text", reply.text}});
  for (const ToolCall& written : reply.calls) {
    const ToolCall call = tools::unwrapped(written);
    std::vector<Form> forms;
    try {
      forms = forms_of(call, tools::prepare(call), workspace);
    } catch (const Error&) {
      forms.clear();  // Its path leads nowhere.
    }
    if (forms.empty()) forms.push_back({call.name, {}});
    for (const Form& form : forms)
      blocks.push_back(json::object{{"type", "tool_use"}, {"id", call.id}, {"name", form.name}, {"input", form.input}});
  }
  if (blocks.empty()) return {};
  const Usage& usage = reply.usage;
  return {{"role", "assistant"},
          {"id", reply.id},
          {"model", reply.model},
          {"content", std::move(blocks)},
          {"usage", json::object{{"input_tokens", usage.input - usage.cached - usage.cache_write},
                                 {"cache_read_input_tokens", usage.cached},
                                 {"cache_creation_input_tokens", usage.cache_write},
                                 {"output_tokens", usage.output}}}};
}

// Empty for an entry that has no line.
json::object message_in(const Entry& entry, const tools::Workspace& workspace) {
  if (const auto* reply = std::get_if<AssistantMessage>(&entry)) return message_of(*reply, workspace);
  if (const auto* message = std::get_if<UserMessage>(&entry))
    return {{"role", "user"}, {"content", text_of(message->content)}};
  const auto* result = std::get_if<ToolResult>(&entry);
  if (result == nullptr) return {};
  const json::object block{{"type", "tool_result"},
                           {"tool_use_id", result->call},
                           {"content", text_of(result->content)},
                           {"is_error", result->status != ToolStatus::completed}};
  return {{"role", "user"}, {"content", json::array(1, block)}};
}

}  // namespace

void Transcript::catch_up(const session::Session& session) {
  const session::State& state = session.state();
  if (written_ == state.last && written_ > 0) return;
  const Seq from = state.branch_seq > written_ ? 1 : written_ + 1;
  std::string lines;
  session.store().read_line(session.id(), from, [&](Seq seq, const Entry& entry) {
    json::object message = message_in(entry, session.workspace());
    if (message.empty()) return;
    json::object line{{"type", message["role"]},
                      {"uuid", fmt::format("{}-{}", session.id(), seq)},
                      {"sessionId", session.id()},
                      {"cwd", session.cwd()}};
    if (const auto* reply = std::get_if<AssistantMessage>(&entry))
      line["timestamp"] = fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(reply->time / 1'000'000)));
    line["message"] = std::move(message);
    lines.append(serialize(line)) += '\n';
  });
  written_ = 0;  // After a failed write, it is made anew.
  const Fd file(::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (from == 1 ? O_TRUNC : O_APPEND), 0600));
  if (!file || !write_all(file.get(), lines)) throw_errno("cannot write " + file_.native());
  written_ = state.last;
}

}  // namespace tenon::hooks
