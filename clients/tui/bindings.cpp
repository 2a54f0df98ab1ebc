// What each key does in the App.
#include <algorithm>

#include "clients/cli/console.hpp"
#include "clients/tui/app.hpp"
#include "clients/tui/desktop.hpp"
#include "clients/tui/menus/menus.hpp"
#include "clients/tui/prompt.hpp"
#include "protocol/types/extension_methods.hpp"
#include "protocol/types/job_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {

void App::take(const Key& key) {
  if (key.kind == Key::Kind::background) {
    if (std::exchange(background_, colour_in(key.text)) != background_) use_theme(preferences.theme.value_or("auto"));
  } else if (key.kind == Key::Kind::report) {
    if (key.text != "attributes") has_focus_ = key.text == "focus";
  } else if (!status_) {
    pressed_at_ = Clock::now();
    press(key);
  }
}

void App::press(const Key& key) {
  if (key.is("ctrl+z")) {
    clear();
    return Terminal::suspend();
  }
  if (const std::shared_ptr<Panel> panel = panel_) {
    session.attempt([&] { panel->press(key); });
    if (panel_->closed) panel_.reset();
    return;
  }
  if (std::exchange(shows_keys_, false) && key.is("?", "escape")) return;
  if (press_on_question(key) || composer.intercept(key) || (composer.editor.empty() && press_on_empty(key)) ||
      press_shortcut(key))
    return;
  if (composer.editor.empty() && key.is_input() && session.link.is_up()) {
    key.is("/") ? session.link.client().notify(method::RefreshCommands{session.id})
                : session.link.client().notify(method::Typing{session.id});
  }
  if (auto file = key.kind == Key::Kind::paste ? attachment_named(key.text, environment) : std::nullopt)
    return composer.editor.insert(std::move(*file));
  composer.edit(key);
}

bool App::press_on_question(const Key& key) {
  if (questions_.empty()) return false;
  Question& question = questions_.front();
  if (!question.focused) {
    const bool is_meant = key.is("alt+a") || (key.is("tab") && composer.editor.empty());
    question.focused = is_meant && Clock::now() >= asked_at_ + question_delay;
    return question.focused;
  }
  question.focused = question.press(key);
  if (!question.focused) composer.editor.paste(std::exchange(question.digits, ""));
  if (!question.result) return question.focused;
  session.transcript.note(question.lasting_choice, Ink::dim);
  const std::string response = rpc::response(question.id(), *question.result);
  questions_.pop_front();
  asked_at_ = Clock::now();
  session.link.client().send(response);
  return true;
}

bool App::press_on_empty(const Key& key) {
  const bool command_runs = session.transcript.running_command() != nullptr;
  if (key.is("?")) {
    shows_keys_ = true;
  } else if (key.is("ctrl+d")) {
    quit();
  } else if (key.is("ctrl+b") && command_runs) {
    session.link.request(method::SendToBackground{session.id});
  } else if (key.is("ctrl+t") && command_runs) {
    type_into_job(*this, session.id, 0);
  } else if (key.is("up") && !session.standing.queue.empty()) {
    take_back_queued();
  } else {
    return key.is("up", "down") && !questions_.empty();  // Meant for the question, which is about to take the focus.
  }
  return true;
}

bool App::press_shortcut(const Key& key) {
  Editor& editor = composer.editor;
  if (key.is("enter") && editor.text().substr(0, editor.caret()).ends_with('\\')) {
    editor.replace(editor.caret() - 1, editor.caret(), "\n");
  } else if (key.is("enter") || (key.is("tab") && session.standing.is_busy())) {
    submit(key.is("enter"));
  } else if (key.is("escape")) {
    escape();
  } else if (key.is("ctrl+c")) {
    break_off();
  } else if (key.is("shift+tab")) {
    next_mode();
  } else if (key.is("ctrl+g")) {
    clear();
    const std::string text = edited_outside(editor.unfolded(), environment);
    const std::vector<Chip> attachments = editor.attachments();
    editor.set(text);
    for (const Chip& chip : attachments) editor.insert(chip);
  } else if (key.is("ctrl+v")) {
    editor.insert(clipboard_image(environment));
  } else if (key.is("ctrl+l")) {
    clear();
    cli::print("\x1b[H\x1b[2J");
  } else {
    return run_shortcut(*this, key);
  }
  return true;
}

void App::escape() {
  if (std::exchange(rewinding, std::nullopt)) {
    composer.take();
  } else if (session.standing.is_busy()) {
    session.interrupt();
  } else if (composer.editor.empty() && !session.standing.title.empty() && confirms("esc again rewinds")) {
    pick_rewind(*this);
  }
}

void App::break_off() {
  if (!composer.editor.empty()) {
    composer.take();
    rewinding.reset();
  } else if (session.standing.is_busy()) {
    session.interrupt();
  } else if (confirms("ctrl+c again leaves")) {
    quit();
  }
}

// True the second time, while the hint is still shown.
bool App::confirms(const std::string& hint) {
  const bool again = flash_ == hint;
  flash(again ? "" : hint);
  return again;
}

// Modes that never ask are not reached by a slip of the finger: /mode has them.
void App::next_mode() {
  const event::Option* mode = session.standing.option("mode");
  if (mode == nullptr) return;
  auto choices = mode->choices;
  std::erase_if(choices, [](const auto& choice) { return choice.value == "bypass" || choice.value == "dont-ask"; });
  auto next = std::ranges::find(choices, mode->value, &event::Option::Choice::value);
  if (next == choices.end() || ++next == choices.end()) next = choices.begin();
  session.link.client().call(method::SetOption{session.id, "mode", next->value});
  session.catch_up();
  flash(next->description);
}

void App::take_back_queued() {
  const method::QueuedMessage last = session.standing.queue.back();
  session.link.request(method::RemoveQueued{session.id, last.messageId}, [this, last](const json::value&) {
    if (composer.editor.empty()) composer.editor.paste(last.text);  // Ours has come back with its refusal.
  });
}

void App::submit(bool steer) {
  const std::string text(trim(composer.editor.unfolded()));
  if (text.empty() && composer.editor.attachments().empty()) return;
  if (const auto action = local_command(*this, text)) {
    composer.take();
    return action();
  }
  method::PromptOptions options = rewinding.value_or(method::PromptOptions{});
  options.steer = steer && !rewinding && session.standing.is_busy();
  const auto failed = [this, text, message = composer.editor](const rpc::RpcError& error) {
    const bool is_stored = std::ranges::count(session.standing.queue, text, &method::QueuedMessage::text) > 0;
    if (is_stored && !session.link.is_up()) return;  // The next daemon has it.
    composer.give_back(message);
    if (error.code == rpc::Code::cancelled) return;
    session.transcript.note(error.what(), Ink::bad);
    if (session.standing.value("model").empty() && !text.starts_with('/')) pick_model(*this);
  };
  session.send(prompt_of(composer.editor, options), failed);
  composer.take();
  rewinding.reset();
}

}  // namespace tenon::tui
