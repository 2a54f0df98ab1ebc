#include "daemon/context/client_context.hpp"

#include <algorithm>

#include "daemon/agent/gate.hpp"
#include "daemon/context/gathering.hpp"
#include "daemon/context/pins.hpp"
#include "tools/files/buffers.hpp"
#include "tools/quiet_host.hpp"

namespace tenon::context {
namespace {

constexpr std::string_view attached = "attached:";

// Reads under the session's permission rules, and asks nobody.
class Reader final : public tools::QuietHost {
 public:
  Reader(session::Session& session, const agent::CallRules& rules)
      : context{session.workspace(), session.runner(), *this, session.prompts.stop_token(), rules.output_limit},
        gate_(session, rules.home, rules.config, true) {}

  bool may_read(const fs::path& file) const override { return gate_.may_read(file); }

  tools::Context context;

 private:
  agent::Gate gate_;
};

// False if the model has it already.
bool tell(session::Session& session, const Note& note) {
  const session::State& state = session.state();
  const std::string text = session.secrets.hidden(note.text);
  if (const auto last = state.notes.find(note.topic); last != state.notes.end()) {
    if (last->second == text) return false;
  } else if (state.compaction && state.compaction->hand_over.find(text) != std::string::npos) {
    return false;
  }
  session.append(note);
  return true;
}

// Takes back what the model was told on a topic, if anything.
void withdraw(session::Session& session, const std::string& topic, std::string_view instead) {
  if (session.state().notes.contains(topic)) tell(session, {topic, std::string(instead)});
}

void withdraw_editor(session::Session& session, const std::string& topic) {
  withdraw(session, topic,
           topic == "selection" ? "The user has nothing selected now."
           : topic == "editor"  ? "No file is open in an editor now."
                                : "No editor reports problems now.");
}

// A session that was loaded again knows only what tools have read. So a setting for each attached file has its
// fingerprint, and the topic of its note.
void recall_attached(const session::Session& session) {
  for (const auto& [name, value] : session.state().settings) {
    if (!name.starts_with(attached)) continue;
    const std::size_t gap = value.find(' ');
    const SeenFile file{name.substr(attached.size()), value.substr(0, gap)};
    if (session.state().notes.contains(value.substr(gap + 1)) && !session.workspace().seen_fingerprint(file.path))
      session.workspace().remember(file);
  }
}

// False if the model has it already, and has seen no other text of that file since.
bool attach(session::Session& session, const Finding& finding) {
  const bool saw_another = std::ranges::any_of(finding.seen, [&](const SeenFile& file) {
    return session.workspace().seen_fingerprint(file.path).value_or(file.fingerprint) != file.fingerprint;
  });
  if (saw_another) session.append(finding.note);
  const bool told = saw_another || tell(session, finding.note);
  for (const SeenFile& file : finding.seen) {
    session.workspace().remember(file);
    const Setting setting{std::string(attached) + file.path, file.fingerprint + ' ' + finding.note.topic};
    if (session.state().setting(setting.name) != setting.value) session.append(setting);
  }
  return told;
}

void withdraw_unpinned(session::Session& session, const std::vector<std::string>& pins) {
  std::vector<std::string> unpinned;
  for (const auto& [topic, text] : session.state().notes) {
    if (topic.starts_with(pin_topic) && std::ranges::count(pins, topic.substr(pin_topic.size())) == 0)
      unpinned.push_back(topic);
  }
  for (const std::string& topic : unpinned)
    withdraw(session, topic, topic.substr(pin_topic.size()) + " is pinned no longer.");
}

void add_mention(session::Session& session, Finding mention, UserMessage& message) {
  if (!mention.note.text.empty()) attach(session, mention);
  if (!mention.notice.empty()) session.notify(mention.notice);
  for (Media& media : mention.media) {
    const auto is_same = [&](const Content& part) {  // A message that is sent again has it.
      return std::holds_alternative<Media>(part) && std::get<Media>(part).data == media.data;
    };
    if (std::ranges::none_of(message.content, is_same)) message.content.emplace_back(std::move(media));
  }
}

}  // namespace

ClientContext::ClientContext() : editors(std::make_shared<Editors>()) {
  tools::buffers().listen([editors = editors] { editors->look_at_files(); });
}

net::Task<> ClientContext::add_to(session::Session& session, UserMessage& message, agent::CallRules rules) {
  const std::vector<Readings> mentions = mentions_in(text_of(message.content));
  const std::vector<std::string> pins = pins_of(session.state());
  const std::optional<EditorState> editor = editors->state_for(session.id());
  recall_attached(session);
  withdraw_unpinned(session, pins);

  std::vector<Finding> mentioned, pinned;
  std::vector<Note> of_editor{{"editor"}, {"selection"}, {"diagnostics"}};
  if (!mentions.empty() || !pins.empty() || editor) {
    Reader reader(session, rules);
    co_await net::offload([&] {
      pinned = read_pins(pins, reader.context);
      mentioned = read_mentions(mentions, reader.context);
      if (editor) of_editor = describe_editor(*editor, reader.context);
    });
  }
  for (const Finding& pin : pinned) {
    if (attach(session, pin) && !pin.notice.empty()) session.notify(pin.notice);
  }
  for (const Note& note : of_editor)
    note.text.empty() ? withdraw_editor(session, note.topic) : static_cast<void>(tell(session, note));
  for (Finding& mention : mentioned) add_mention(session, std::move(mention), message);
}

net::Task<std::string> ClientContext::pinned(session::Session& session, agent::CallRules rules) {
  const std::vector<std::string> pins = pins_of(session.state());
  if (pins.empty()) co_return "";
  Reader reader(session, rules);
  const std::vector<Finding> findings = co_await net::offload([&] { return read_pins(pins, reader.context); });
  std::string text;
  for (const Finding& pin : findings) text += (text.empty() ? "" : "\n\n") + pin.note.text;
  co_return text;
}

}  // namespace tenon::context
