#include "clients/tui/app.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <future>

#include <poll.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/tui/menus/menus.hpp"

namespace tenon::tui {
namespace {

using namespace std::chrono_literals;

constexpr auto frame_time = 16ms, spinner_time = 100ms, escape_time = 30ms, answer_time = 100ms, flash_time = 2000ms;
// Each frame lays out the whole block that is streaming, so a long one gets fewer frames.
constexpr int rest_factor = 20;

// xterm and the kernel's console cut their rows. The others wrap them anew.
bool reflows(const Environment& environment) {
  return environment.contains("TMUX") ||
         (!environment.contains("XTERM_VERSION") && variable(environment, "TERM") != "linux");
}

int milliseconds_until(Clock::time_point time) {
  return static_cast<int>(std::max(std::chrono::ceil<std::chrono::milliseconds>(time - Clock::now()), 0ms).count());
}

}  // namespace

App::App(const Home& home, const Environment& environment, Preferences preferences, Session& session)
    : home(home),
      environment(environment),
      preferences(std::move(preferences)),
      session(session),
      composer(session),
      screen_(reflows(environment)) {
  cli::print("\x1b]11;?\x1b\\\x1b[c");  // Its background, and something that every terminal answers.
  if (this->preferences.vi) composer.vi.emplace();
  composer.commands = [this] { return all_commands(*this); };
  session.transcript.columns = size_.columns;

  session.on_message = [this](const rpc::Message& message) { hear(message); };
  session.on_questions_void = [this] { questions_.clear(); };
  session.on_turn_end = [this] {
    if (!has_focus_.value_or(Clock::now() - pressed_at_ < 30s)) alert("done");
  };
}

void App::start(const std::function<void()>& open_session) {
  Pipe opening;
  std::future<void> opened = std::async(std::launch::async, [&] {
    const Fd closes_at_the_end = std::move(opening.write);
    open_session();
  });
  await_background();
  use_theme(preferences.theme.value_or("auto"));
  draw_early({Line(), banner()});
  std::array<pollfd, 2> fds{{{STDIN_FILENO, POLLIN}, {opening.read.get(), POLLIN}}};
  while (!status_ && ::poll(fds.data(), fds.size(), -1) > 0 && fds[1].revents == 0) {
    read_keys();
    if (std::ranges::any_of(keys_, [](const Key& key) { return key.is("ctrl+c"); })) {
      Terminal::lend([] { std::_Exit(128 + SIGINT); });  // The daemon may never answer.
    }
    draw_early({});
  }
  try {
    opened.get();
  } catch (const std::exception&) {
    clear();
    throw;
  }
}

int App::run(const Editor& first, bool sends_it) {
  composer.editor = first;
  session.attempt([&] { welcome(*this, sends_it); });
  while (!status_) {
    const bool is_urgent = !keys_.empty();
    for (const Key& key : std::exchange(keys_, {})) session.attempt([&] { take(key); });
    session.catch_up();
    if (is_urgent || Clock::now() >= next_frame_) {
      const std::clock_t start = std::clock();
      draw();
      const std::chrono::microseconds cost((std::clock() - start) * 1'000'000 / CLOCKS_PER_SEC);
      next_frame_ = drawn_at_ + std::max<Clock::duration>(frame_time, cost * rest_factor);
    }
    if (!status_) wait();
  }
  session.transcript.close();
  clear();
  return *status_;
}

// What is printed cannot be painted again, so the colours must be known first.
void App::await_background() {
  const Clock::time_point deadline = Clock::now() + answer_time;
  const Key last_answer{Key::Kind::report, "attributes"};
  pollfd input{STDIN_FILENO, POLLIN};
  while (!status_ && std::ranges::count(keys_, last_answer) == 0 && ::poll(&input, 1, milliseconds_until(deadline)) > 0)
    read_keys();
  const auto answer = std::ranges::find(keys_, Key::Kind::background, &Key::kind);
  if (answer != keys_.end()) background_ = colour_in(answer->text);
}

std::optional<Clock::time_point> App::next_change() const {
  std::vector<Clock::time_point> times;
  const auto frame_at = [&](Clock::time_point time) { times.push_back(std::max(time, next_frame_)); };
  if (is_stale_) frame_at(drawn_at_);
  if (session.standing.activity == event::Activity::running) frame_at(drawn_at_ + spinner_time);
  if (!flash_.empty()) frame_at(flash_ends_);
  if (decoder_.is_unsure()) times.push_back(read_at_ + escape_time);
  if (!session.link.is_up()) times.push_back(Clock::now() + 500ms);
  if (const auto ripe = std::max(asked_at_, pressed_at_) + question_delay; !questions_.empty() && ripe > drawn_at_)
    frame_at(ripe);
  return times.empty() ? std::nullopt : std::optional(std::ranges::min(times));
}

void App::wait() {
  std::array<pollfd, 3> fds{{{STDIN_FILENO, POLLIN}, {terminal_.signals(), POLLIN}, {session.link.fd(), POLLIN}}};
  const std::optional<Clock::time_point> next = next_change();
  ::poll(fds.data(), fds.size(), next ? milliseconds_until(*next) : -1);
  is_stale_ = true;
  if (fds[0].revents != 0) {
    read_keys();
  } else if (Clock::now() >= read_at_ + escape_time) {
    keys_ = decoder_.flush();
  }
  if (fds[1].revents != 0) take_signal();
  if (fds[2].revents != 0) session.attempt([this] { session.receive(); });
}

void App::read_keys() {
  std::array<char, 16'384> bytes;
  const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) status_ = 128 + SIGHUP;
  if (count <= 0) return;
  read_at_ = Clock::now();
  std::ranges::move(decoder_.feed({bytes.data(), static_cast<std::size_t>(count)}), std::back_inserter(keys_));
}

void App::take_signal() {
  const int number = terminal_.take_signal();
  if (number == SIGTSTP) {
    clear();
    Terminal::suspend();
  } else if (number != SIGWINCH && number != 0) {
    status_ = 128 + number;
  }
}

void App::hear(const rpc::Message& message) {
  if (message.method == method::CancelRequest::name) {
    const json::value& id = Peek(message.body)["requestId"].value();
    if (!questions_.empty() && questions_.front().id() == id) asked_at_ = Clock::now();
    std::erase_if(questions_, [&](const Question& question) { return question.id() == id; });
    session.link.client().send(rpc::error_response(id, {rpc::Code::cancelled, "withdrawn"}));
  } else if (message.method == "session/request_permission" || message.method == "elicitation/create") {
    if (questions_.empty()) asked_at_ = Clock::now();
    questions_.emplace_back(message);
    if (!has_focus_.value_or(false)) alert(questions_.back().title());
  } else if (message.id) {
    session.link.client().send(
        rpc::error_response(*message.id, {rpc::Code::unknown_method, "the terminal UI cannot do that"}));
  } else if (const std::shared_ptr<Panel> panel = panel_; panel && panel->on_event) {
    panel->on_event(message);
  }
}

void App::alert(std::string_view text) const {
  if (preferences.notify) Terminal::notify(text);
}

void App::flash(std::string text) {
  flash_ = std::move(text);
  flash_ends_ = Clock::now() + flash_time;
}

void App::use_theme(const std::string& name) {
  theme_ = theme_named(name, home, environment, background_);
  preferences.theme = name;
}

}  // namespace tenon::tui
