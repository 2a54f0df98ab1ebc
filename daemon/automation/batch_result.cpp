#include "daemon/automation/batch_result.hpp"

#include <fmt/format.h>

#include "daemon/team/subagent.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "daemon/undo/telling.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::automation {
namespace {

// A diff that `git apply` takes, and what it cannot say.
struct ItemPatch {
  static constexpr std::size_t max_size = std::size_t{8} << 20;

  void add(const std::string& name, bool existed, bool exists, const std::string& hunks) {
    if (hunks.empty()) return remark(name, "it has no lines to show");
    if (text.size() + hunks.size() > max_size) return remark(name, "the diff would be over 8 MiB");
    text += fmt::format("--- {}\n+++ {}\n{}", existed ? "a/" + name : "/dev/null", exists ? "b/" + name : "/dev/null",
                        hunks);
  }

  void remark(const std::string& name, std::string_view why) {
    remarks.emplace_back(to_utf8(name.empty() ? std::string(why) : fmt::format("{}: {}", name, why)));
  }

  std::string text;
  json::array remarks;
};

ItemPatch patch_of(const team::Worktree::Changes& changes) {
  constexpr std::size_t largest_shown = std::size_t{512} << 10;  // Both sides fit a diff that is not cut.
  const auto is_shown = [](const std::string& bytes) {
    return bytes.size() <= largest_shown && is_utf8(bytes) && bytes.find('\0') == npos;
  };
  ItemPatch patch;
  for (const tools::FileChange& file : changes.files) {
    const std::string after = file.after.value_or("");
    if (is_shown(after) && is_shown(file.before.value_or(""))) {
      patch.add(file.path, file.before.has_value(), file.after.has_value(),
                tools::make_diff("", file.before, after).hunks);
    } else {
      patch.remark(file.path, "it is large, or no UTF-8 text");
    }
  }
  for (const std::string& name : changes.others) patch.remark(name, "a link, a mode, or outside the project");
  return patch;
}

ItemPatch patch_of(const method::ReviewChanges::Result& review) {
  const auto name_of = [&](const std::string& path) {
    return path.empty() ? path : fs::path(path).lexically_relative(review.cwd).native();
  };
  ItemPatch patch;
  for (const method::ChangedFile& file : review.files) {
    std::string hunks;
    for (const method::ChangedHunk& hunk : file.hunks) hunks += hunk.text;
    if (file.uncertain) patch.remark(name_of(file.path), "it may be another's change, as " + *file.uncertain);
    if (file.hidden) patch.remark(name_of(file.path), *file.hidden);
    if (!file.hidden) patch.add(name_of(file.path), file.oldMode.has_value(), file.newMode.has_value(), hunks);
  }
  for (const auto& [path, reason] : review.uncovered) patch.remark(name_of(path), reason);
  return patch;
}

struct ItemCalls {
  bool may_have_changed = false;
  json::array refused;
};

ItemCalls calls_of(const session::Session& session) {
  constexpr std::string_view refusal = "Refused: ";
  ItemCalls calls;
  session.store().read_line(session.id(), 1, [&](Seq /*seq*/, const Entry& entry) {
    if (const auto* reply = std::get_if<AssistantMessage>(&entry)) {
      for (const ToolCall& call : reply->calls) {
        const ToolKind kind = tools::prepare(tools::unwrapped(call)).intent.kind;
        calls.may_have_changed |= kind != ToolKind::read && kind != ToolKind::search;
      }
    } else if (const auto* result = std::get_if<ToolResult>(&entry); result && result->status == ToolStatus::failed) {
      const std::string text = text_of(result->content);
      if (text.starts_with(refusal)) calls.refused.emplace_back(summary(text.substr(refusal.size()), 500));
    }
  });
  return calls;
}

net::Task<ItemPatch> recorded_patch(const server::Parts& parts, const session::Session& session) {
  const undo::Subject subject = undo::subject_of(session);
  co_return co_await net::offload([&] {
    ItemPatch patch;
    parts.checkpoints.with_history(subject, [&](undo::History& history) { patch = patch_of(history.review({})); });
    return patch;
  });
}

}  // namespace

net::Task<json::object> result_of(const server::Parts& parts, SessionPtr session, TurnEnd end,
                                  std::optional<team::Worktree::Changes> changes) {
  ItemCalls calls = calls_of(*session);
  ItemPatch patch;
  if (changes) {
    patch = co_await net::offload([&] { return patch_of(*changes); });
  } else if (calls.may_have_changed) {
    patch = co_await recorded_patch(parts, *session);
  }

  const Usage& usage = session->state().usage;
  json::object result{{"session_id", session->id()},
                      {"stop", name_of(end.stop)},
                      {"text", team::last_reply_of(*session)},
                      {"diff", session->secrets.hidden(to_utf8(std::move(patch.text)))}};
  json::object& tokens = result["usage"].emplace_object() = to_json(usage).get_object();
  tokens.erase("cost");
  tokens.erase("unpriced");
  if (usage.unpriced == 0) result["cost"] = usage.cost;
  if (end.output) result["output"] = parse_json(*end.output);
  if (end.error) result["error"] = to_utf8(*end.error);
  if (!calls.refused.empty()) result["refused"] = std::move(calls.refused);
  if (!patch.remarks.empty()) result["diff_remarks"] = std::move(patch.remarks);
  if (changes && !changes->empty()) result["worktree"] = team::Worktree::id_around(parts.home, session->cwd());
  co_return result;
}

}  // namespace tenon::automation
