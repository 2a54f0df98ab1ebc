#include "daemon/session/branches.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::session {
namespace {

constexpr std::size_t shortest_id = 4;

std::optional<Placed> last_before(const Session& session, Seq before, const std::function<bool(const Entry&)>& fits) {
  std::optional<Placed> found;
  session.store().read_line_backwards(session.id(), before, [&](Seq seq, const Entry& entry) {
    if (fits(entry)) found = {seq, entry};
    return !found;
  });
  return found;
}

// The one on the line whose id is or starts with this.
Placed find_message(const Session& session, std::string_view id) {
  if (id.empty()) throw BadInput("expected a message's id; /messages lists them");
  const auto found = last_before(session, session.state().last + 1, [&](const Entry& entry) {
    return id.size() >= shortest_id && id_of(entry).starts_with(id);
  });
  if (!found) throw NotFound(fmt::format("this branch has no message \"{}\"; /messages lists them", summary(id, 40)));
  return *found;
}

bool may_change_files(const ToolCall& call) { return tools::may_change(tools::prepare(call)); }

// The last entry that both lines have, or 0.
Seq last_shared(const std::vector<storage::Span>& one, const std::vector<storage::Span>& other) {
  Seq shared = 0;
  for (std::size_t n = 0; n < std::min(one.size(), other.size()) && one[n].first == other[n].first; ++n) {
    shared = std::min(one[n].last, other[n].last);
    if (one[n].last != other[n].last) break;
  }
  return shared;
}

}  // namespace

std::string_view id_of(const Entry& entry) {
  if (const auto* message = std::get_if<UserMessage>(&entry)) return message->id;
  const auto* reply = std::get_if<AssistantMessage>(&entry);
  return reply != nullptr ? std::string_view(reply->id) : "";
}

Placed find_prompt(const Session& session, std::string_view id) {
  const Seq from = id.empty() ? session.state().last : find_message(session, id).seq;
  const auto found =
      last_before(session, from + 1, [](const Entry& entry) { return std::holds_alternative<UserMessage>(entry); });
  if (!found) throw NotFound("there is no message yet");
  return *found;
}

Seq point_before(const Session& session, Seq message) {
  const auto found = last_before(session, message, [](const Entry& entry) {
    return !std::holds_alternative<Note>(entry) && !std::holds_alternative<Setting>(entry) &&
           !std::holds_alternative<Branch>(entry) && !std::holds_alternative<BranchLabel>(entry);
  });
  return found ? found->seq : 0;
}

Seq fork_point(const Session& session, const std::optional<std::string>& message) {
  const State& state = session.state();
  const Seq whole = state.in_turn ? point_before(session, state.turn_seq) : state.last;
  if (!message) return whole;
  const Placed found = find_message(session, *message);
  if (std::holds_alternative<UserMessage>(found.entry)) return point_before(session, found.seq);
  Seq end = 0;
  session.store().read_line(session.id(), found.seq, [&](Seq seq, const Entry& entry) {
    if (end == 0 && std::holds_alternative<TurnEnd>(entry)) end = seq;
  });
  return end > 0 ? end : whole;
}

Move move_to(const Session& session, Seq tip) {
  storage::Store& store = session.store();
  const auto here = store.line(session.id(), session.state().last);
  const auto there = store.line(session.id(), tip);
  const Seq shared = last_shared(here, there);
  Move move;
  for (const auto& [line, turns] : {std::pair(&here, &move.left), std::pair(&there, &move.entered)}) {
    for (const storage::Span& span : *line) {
      store.read(session.id(), {std::max(span.first, shared + 1), span.last}, [&](Seq seq, const Entry& entry) {
        if (const auto* message = std::get_if<UserMessage>(&entry); message != nullptr && !message->steers)
          turns->push_back(seq);
        if (const auto* reply = std::get_if<AssistantMessage>(&entry))
          move.may_differ = move.may_differ || std::ranges::any_of(reply->calls, may_change_files);
      });
    }
  }
  return move;
}

std::vector<method::BranchInfo> list_branches(const Session& session) {
  std::vector<method::BranchInfo> all;
  all.reserve(session.state().branches.size());
  for (const auto& [id, fork] : session.state().branches) {
    all.push_back({id, fork.name, fork.first_line, fork.parent, fork.from, fork.messages, id == session.state().branch,
                   fork.deleted});
  }
  return all;
}

int find_branch(const Session& session, std::string_view name) {
  if (name.empty()) throw BadInput("expected a branch's number or name; /branches lists them");
  for (const auto& [id, fork] : session.state().branches) {
    if (name == std::to_string(id) || lowercase(name) == lowercase(fork.name)) return id;
  }
  throw NotFound(fmt::format("there is no branch \"{}\"; /branches lists them", summary(name, 40)));
}

void label_branch(Session& session, int id, const std::optional<std::string>& name, std::optional<bool> deleted) {
  const State::Fork& fork = session.state().branches.at(find_branch(session, std::to_string(id)));
  const BranchLabel label{id, name ? summary(*name, 80) : fork.name, deleted.value_or(fork.deleted)};
  if (label.deleted && id == session.state().branch)
    throw BadInput("switch to another branch before you delete this one");
  if (!label.name.empty() && label.name.find_first_not_of("0123456789") == std::string::npos)
    throw BadInput("a branch's name cannot be a number");
  for (const auto& [other, each] : session.state().branches) {
    if (other != id && !each.name.empty() && lowercase(each.name) == lowercase(label.name))
      throw BadInput(fmt::format("branch {} has that name already", other));
  }
  session.append(label);
}

void omit(Session& session, std::string_view message, bool left_out) {
  if (session.prompts.busy()) throw Error("a turn is running: wait for its end, or interrupt it");
  const Placed found = find_message(session, message);
  const State& state = session.state();
  if (state.compaction && found.seq < state.compaction->keep_from)
    throw Error("that message has been compacted: the model has only the summary of it");
  const std::string id(id_of(found.entry));
  if (state.omitted.contains(id) != left_out) session.append(Omission{id, left_out});
}

void copy_line(const Session& session, Seq tip, const std::string& target) {
  storage::Store& store = session.store();
  const std::int64_t time = storage::now();
  std::vector<Seq> copied;
  const auto renumber = [&](Seq& seq) {
    if (seq > 0) seq = std::ranges::lower_bound(copied, seq) - copied.begin() + 1;
  };
  for (const storage::Span& span : store.line(session.id(), tip)) {
    store.read(session.id(), span, [&](Seq seq, Entry entry) {
      if (std::holds_alternative<Branch>(entry) || std::holds_alternative<BranchLabel>(entry) ||
          std::holds_alternative<Setting>(entry) || std::holds_alternative<Omission>(entry)) {
        return;
      }
      if (auto* prefix = std::get_if<Prefix>(&entry)) renumber(prefix->media_from);
      if (auto* compaction = std::get_if<Compaction>(&entry)) renumber(compaction->keep_from);
      copied.push_back(seq);
      store.copy(target, std::ssize(copied), entry, time);
    });
  }
  Seq seq = std::ssize(copied);
  for (const auto& [name, value] : session.state().settings) store.copy(target, ++seq, Setting{name, value}, time);
  for (const std::string& message : session.state().omitted) store.copy(target, ++seq, Omission{message}, time);
}

}  // namespace tenon::session
