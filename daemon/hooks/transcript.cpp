#include "daemon/hooks/transcript.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>

#include "daemon/hooks/forms.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/error.hpp"
#include "tools/toolbox.hpp"

namespace tenon::hooks {
namespace {

constexpr Seq entries_at_once = 64;  // Only the loop can read the store, and it has other work.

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

// A stretch of a session's line.
struct Stretch {
  storage::Span span;
  Seq branch = 0;
  bool is_last = false;
  std::string id, cwd;
  tools::Workspace::Options folders;
  std::vector<std::pair<Seq, Entry>> entries;
};

// On the loop.
Stretch stretch_after(Seq written, Seq branch, const session::Session& session) {
  const session::State& state = session.state();
  const Seq first = state.branch_seq == branch ? written + 1 : 1,
            last = std::min(state.last, first + entries_at_once - 1);
  Stretch stretch{{first, last}, state.branch_seq, last == state.last,
                  session.id(),  session.cwd(),    session.workspace().options()};
  if (first > last) return stretch;
  for (const storage::Span& span : session.store().line(session.id())) {
    session.store().read(session.id(), {std::max(first, span.first), std::min(last, span.last)},
                         [&](Seq seq, const Entry& entry) { stretch.entries.emplace_back(seq, entry); });
  }
  return stretch;
}

std::string lines_for(const Stretch& stretch) {
  const tools::Workspace workspace(stretch.folders);
  std::string lines;
  for (const auto& [seq, entry] : stretch.entries) {
    json::object message = message_in(entry, workspace);
    if (message.empty()) continue;
    json::object line{{"type", message["role"]},
                      {"uuid", fmt::format("{}-{}", stretch.id, seq)},
                      {"sessionId", stretch.id},
                      {"cwd", stretch.cwd}};
    if (const auto* reply = std::get_if<AssistantMessage>(&entry))
      line["timestamp"] = fmt::format("{:%FT%TZ}", fmt::gmtime(static_cast<std::time_t>(reply->time / 1'000'000)));
    line["message"] = std::move(message);
    lines.append(serialize(line)) += '\n';
  }
  return lines;
}

}  // namespace

void Transcript::catch_up(const session::Session& session) {
  const std::scoped_lock lock(mutex_);
  for (bool is_whole = false; !is_whole;) {
    const Stretch stretch = session::on_loop([&] { return stretch_after(written_, branch_, session); });
    const std::string lines = lines_for(stretch);
    written_ = 0;  // After a failed write, it is made anew.
    const Fd file(
        ::open(file_.c_str(), O_WRONLY | O_CREAT | O_CLOEXEC | (stretch.span.first == 1 ? O_TRUNC : O_APPEND), 0600));
    if (!file || !write_all(file.get(), lines)) throw_errno("cannot write " + file_.native());
    written_ = stretch.span.last;
    branch_ = stretch.branch;
    is_whole = stretch.is_last;
  }
}

}  // namespace tenon::hooks
