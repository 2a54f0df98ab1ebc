// The terminal UI: one loop that waits for keys, the daemon and signals, and draws what has changed.
#pragma once

#include "clients/tui/composer.hpp"
#include "clients/tui/layout/screen.hpp"
#include "clients/tui/panels/question.hpp"
#include "clients/tui/preferences.hpp"
#include "clients/tui/terminal.hpp"

namespace tenon::tui {

class App {
 public:
  App(const Home& home, const Environment& environment, Preferences preferences, Session& session);

  // Shows the editor, and what is typed, while `open_session` waits for the daemon on another thread.
  void start(const std::function<void()>& open_session);
  // Returns the exit status.
  int run(const Editor& first, bool sends_it);

  template <class Kind, class... Arguments>
  std::shared_ptr<Kind> show(Arguments&&... arguments) {
    const auto panel = std::make_shared<Kind>(std::forward<Arguments>(arguments)...);
    panel_ = panel;
    return panel;
  }

  void flash(std::string text);  // In the status line, for a moment.
  void use_theme(const std::string& name);
  void submit(bool steer);
  void quit() { status_ = 0; }
  Size size() const { return size_; }

  const Home& home;
  const Environment& environment;
  Preferences preferences;
  Session& session;
  Composer composer;
  std::optional<method::PromptOptions> rewinding;  // The message that the draft will replace.

 private:
  // app.cpp
  void await_background();
  void wait();
  void read_keys();
  void take_signal();
  void hear(const rpc::Message& message);
  void alert(std::string_view text) const;
  std::optional<Clock::time_point> next_change() const;

  // drawing.cpp
  void draw();
  void draw_early(const Lines& finished);
  void clear();
  Frame editor_frame(Editor& editor, std::string_view placeholder) const;
  Frame frame();
  Line banner() const;
  Line activity_line(std::string_view spinner) const;
  std::string_view placeholder() const;

  // bindings.cpp
  void take(const Key& key);
  void press(const Key& key);
  bool press_on_question(const Key& key);
  bool press_shortcut(const Key& key);
  bool press_on_empty(const Key& key);
  void escape();
  void break_off();
  bool confirms(const std::string& hint);
  void next_mode();
  void take_back_queued();

  Terminal terminal_;
  Size size_ = Terminal::size();
  Screen screen_;
  std::optional<Screen> second_screen_;
  Theme theme_;
  std::optional<Rgb> background_;
  KeyDecoder decoder_;
  std::vector<Key> keys_;
  std::shared_ptr<Panel> panel_;
  std::deque<Question> questions_;
  std::string flash_, title_;
  Clock::time_point flash_ends_, pressed_at_, read_at_, asked_at_, drawn_at_, next_frame_;
  std::optional<bool> has_focus_;
  bool is_stale_ = true, shows_keys_ = false;
  std::optional<int> status_;
};

// How long the keys must rest before a question takes the focus.
inline constexpr std::chrono::milliseconds question_delay{600};

}  // namespace tenon::tui
