#include "daemon/automation/batch_result.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include "daemon/config/worktrees.hpp"
#include "daemon/policy/secret_files.hpp"
#include "daemon/team/roster.hpp"
#include "daemon/undo/checkpoints.hpp"
#include "daemon/undo/telling.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::automation {
namespace {

// A diff that `git apply` takes, true to the byte, and what it cannot say.
struct ItemPatch {
  using Bytes = std::optional<std::string_view>;  // None where there is no file.

  void add(const std::string& name, Bytes before, Bytes after) {
    constexpr std::size_t largest_hunks = std::size_t{1} << 20, largest_diff = std::size_t{8} << 20;
    const auto is_text = [](std::string_view bytes) { return is_utf8(bytes) && bytes.find('\0') == npos; };
    if (policy::is_secret(name)) return remark(name, "it is a secret file");
    if (!is_text(before.value_or("")) || !is_text(after.value_or(""))) return remark(name, "it is no UTF-8 text");
    if (!is_utf8(name) || name.find_first_of("\t\r\n") != npos) return remark(name, "its name does not fit a diff");
    const std::string hunks = tools::make_diff("", before, after.value_or("")).hunks;
    if (hunks.empty()) return remark(name, "it is empty");
    if (hunks.size() > largest_hunks) return remark(name, "its changes are over 1 MiB");
    if (text.size() + hunks.size() > largest_diff) return remark(name, "the diff would be over 8 MiB");
    text +=
        fmt::format("--- {}\n+++ {}\n{}", before ? "a/" + name : "/dev/null", after ? "b/" + name : "/dev/null", hunks);
  }

  void remark(const std::string& name, std::string_view why) {
    remarks.emplace_back(to_utf8(name.empty() ? std::string(why) : fmt::format("{}: {}", name, why)));
  }

  std::string text;
  json::array remarks;
};

constexpr std::string_view mode_left_out = "the diff does not give its mode";

ItemPatch patch_of(const team::Worktree::Changes& changes) {
  ItemPatch patch;
  for (const tools::FileChange& file : changes.files) {
    patch.add(file.path, file.before, file.after);
    if ((file.mode.value_or(0) & S_IXUSR) != 0) patch.remark(file.path, mode_left_out);
  }
  for (const std::string& name : changes.others) patch.remark(name, "a link, a mode, or outside the project");
  return patch;
}

void add_reviewed(ItemPatch& patch, const undo::FileReview& file) {
  const undo::Version &base = file.base(), &now = file.now();
  const auto is_plain = [](const undo::Version& each) { return !each.exists() || (each.is_file() && each.known()); };
  if (!is_plain(base) || !is_plain(now))
    return patch.remark(file.name(), "a link, a folder, or a file that undo has no copy of");
  if (base.hash != now.hash) {
    patch.add(file.name(), base.exists() ? ItemPatch::Bytes(file.base_bytes()) : std::nullopt,
              now.exists() ? ItemPatch::Bytes(file.now_bytes()) : std::nullopt);
  }
  if (now.exists() && (base.exists() ? base.mode != now.mode : (now.mode & S_IXUSR) != 0))
    patch.remark(file.name(), mode_left_out);
}

ItemPatch patch_of(undo::History& history) {
  ItemPatch patch;
  const auto review = history.review({}, [&](const undo::FileReview& file) { add_reviewed(patch, file); });
  const auto name_of = [&](const std::string& path) {
    return path.empty() ? path : fs::path(path).lexically_relative(review.cwd).native();
  };
  for (const method::ChangedFile& file : review.files) {
    if (file.uncertain) patch.remark(name_of(file.path), "it may be another's change, as " + *file.uncertain);
    if (file.conflict) patch.remark(name_of(file.path), "it may hold another's change, as " + *file.conflict);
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
      calls.may_have_changed |= std::ranges::any_of(reply->calls, may_change);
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
    parts.checkpoints.with_history(subject, [&](undo::History& history) { patch = patch_of(history); });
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
                      {"diff", session->secrets.hidden(std::move(patch.text))}};
  json::object& tokens = result["usage"].emplace_object() = to_json(usage).get_object();
  tokens.erase("cost");
  tokens.erase("unpriced");
  if (usage.unpriced == 0) result["cost"] = usage.cost;
  if (end.output) result["output"] = parse_json(*end.output);
  if (end.error) result["error"] = to_utf8(*end.error);
  if (!calls.refused.empty()) result["refused"] = std::move(calls.refused);
  if (!patch.remarks.empty()) result["diff_remarks"] = std::move(patch.remarks);
  if (changes && !changes->empty()) result["worktree"] = config::worktree_around(parts.home, session->cwd());
  co_return result;
}

}  // namespace tenon::automation
