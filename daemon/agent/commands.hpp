// Slash commands. The daemon announces and carries them out, so every client has them.
#pragma once

#include "daemon/agent/call_host.hpp"
#include "protocol/net/async.hpp"

namespace tenon::agent {

struct Invocation {
  std::shared_ptr<session::Session> session;
  std::string argument;  // What follows the name, trimmed.
  std::shared_ptr<const session::Origin> origin;
  bool unattended = false;
  std::function<void(const session::Session&)> open;  // Has the sender's client show that one, after the answer.
  std::stop_token stop;                               // For `answer`: it was cancelled, or its sender has left.
};

// It has one of the three functions. What they throw is the prompt's error.
struct Command {
  std::string name;  // Without the slash.
  std::string description;
  std::string hint;  // What may follow the name.
  // Answers its sender with Markdown, at once, even during a turn. The model never hears of it.
  std::function<net::Task<std::string>(Invocation)> answer;
  // Makes it another prompt, when its place in the queue has come.
  std::function<void(session::Prompt&, std::string_view argument)> rewrite;
  // Works like a turn, in its place in the queue, but with no model and in no log. Clients see it, and can interrupt
  // it.
  std::function<net::Task<>(Invocation)> chore;
  // If it has both of the first two: which arguments are for `rewrite`.
  std::function<bool(std::string_view argument)> rewrites;

  bool answers(std::string_view argument) const { return answer && !(rewrites && rewrites(argument)); }
};

void add_command(Command command);

bool is_command(std::string_view name);

// What the commands that differ by session depend on.
struct Situation {
  session::Session& session;
  const config::Config& config;
  const Environment& environment;
};

// What such a command is given when its turn begins.
struct Expansion {
  session::Session& session;
  std::string argument;
  CallRules rules;
};

// A command that stands for a longer prompt. The message keeps what the user typed, and that prompt is attached to it.
struct SavedPrompt {
  event::Commands::Command shown;
  std::function<net::Task<std::vector<Content>>(Expansion)> expand;  // What it throws is the prompt's error.
  std::string model;                                                 // For its turn alone, if not empty.
  std::string effort;                                                //
  std::function<net::Task<>(Expansion)> prepare;                     // If there is one, the turn starts with it.
};

// Both are called on the loop, and answer at once. `name` is in lower case, and need not be a listed one.
struct PromptSource {
  std::function<std::vector<event::Commands::Command>(const Situation&)> list;
  std::function<std::optional<SavedPrompt>(const Situation&, const std::string& name)> find;
};

void add_prompt_source(PromptSource source);

event::Commands own_commands();  // Those that every session has.
event::Commands all_commands(const Situation& situation);

// Tells the session's clients of its commands, if those or its agents have changed since. True if so.
bool announce_commands(const Situation& situation);

struct Invoked {
  const Command* command = nullptr;  // Null for an ordinary message.
  std::string argument;
  std::string name;  // In lower case. Empty unless the message starts as a command does.
};

Invoked command_in(const UserMessage& message);

// Throws BadInput for what can only be a mistyped command.
std::optional<SavedPrompt> saved_prompt_in(const UserMessage& message, const Situation& situation);

// Attaches what it stands for, in place of what it stood for when the message was last sent.
net::Task<> expand(const SavedPrompt& saved, Expansion expansion, UserMessage& message);

void replace_text(session::Prompt& prompt, std::string_view text);

// Takes the first word off `text`.
std::string_view take_word(std::string_view& text);

}  // namespace tenon::agent
