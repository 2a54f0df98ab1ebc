// What the App puts on the screen.
#include <algorithm>
#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "clients/cli/place.hpp"
#include "clients/tui/app.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::tui {
namespace {

using namespace std::chrono_literals;

constexpr int roomy = 32;  // Rows.

constexpr std::string_view invitation = "Ask anything · / commands · @ files";

std::string_view spinner_at(Clock::time_point time) {
  constexpr std::array<std::string_view, 10> frames{"⠋", "⠙", "⠹", "⠸", "⠼", "⠴", "⠦", "⠧", "⠇", "⠏"};
  return frames[time.time_since_epoch() / 100ms % frames.size()];
}

// Code in a reply that names a file, perhaps with a line.
void link_paths(Lines& lines, const fs::path& folder) {
  for (Line& line : lines) {
    for (Span& span : line.spans) {
      if (span.style.ink != Ink::code || !span.link.empty()) continue;
      const fs::path file = (folder / span.text.substr(0, span.text.find(':'))).lexically_normal();
      if (std::error_code ignored; fs::is_regular_file(file, ignored)) span.link = file_link(file.native());
    }
  }
}

Lines key_list(int columns) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 20> keys{{{"enter", "send, or steer a turn"},
                                                                                {"tab", "queue for later"},
                                                                                {"shift+enter", "new line (or ctrl+j)"},
                                                                                {"esc", "interrupt"},
                                                                                {"esc esc", "rewind to a message"},
                                                                                {"shift+tab", "next mode"},
                                                                                {"/", "commands"},
                                                                                {"@", "mention a file"},
                                                                                {"!", "run a command"},
                                                                                {"↑ ctrl+r", "earlier prompts"},
                                                                                {"ctrl+o", "expand everything"},
                                                                                {"ctrl+g", "edit in $EDITOR"},
                                                                                {"ctrl+v", "paste an image"},
                                                                                {"alt+e", "unfold pastes"},
                                                                                {"ctrl+_", "undo typing"},
                                                                                {"ctrl+b", "command to background"},
                                                                                {"ctrl+t", "type into the command"},
                                                                                {"ctrl+x", "copy the last reply"},
                                                                                {"ctrl+s", "star the last reply"},
                                                                                {"ctrl+d", "leave; work runs on"}}};
  constexpr int width = 39;
  const std::size_t across = std::clamp(columns / width, 1, 4), down = (keys.size() + across - 1) / across;
  Lines rows(down);
  for (std::size_t n = 0; n < keys.size(); ++n) {
    Line& row = rows[n % down];
    row.add(repeated(" ", static_cast<int>(n / down) * width + 2 - row.width()))
        .add(fmt::format("{:<13}", keys[n].first), {Ink::accent})
        .add(keys[n].second, {Ink::dim});
  }
  return rows;
}

}  // namespace

Line App::banner() const {
  const std::string user = variable(environment, "HOME");
  const std::string folder = user.size() > 1 && is_inside(session.cwd, user) && !user.ends_with('/')
                                 ? '~' + session.cwd.substr(user.size())
                                 : session.cwd;
  return Line("tenon", {Ink::accent, bold}, Flow::cells)
      .add(fmt::format(" {} · ", version()), {Ink::dim})
      .add(cli::remote_host() != nullptr ? cli::remote_host()->name + ':' + session.cwd : folder, {Ink::dim},
           file_link(session.cwd));
}

Line App::activity_line(std::string_view spinner) const {
  Line line(fmt::format("{} {}", spinner, session.transcript.doing()), {Ink::accent});
  line.add(fmt::format(" {} · esc interrupts", elapsed_text(Clock::now() - session.standing.busy_since)), {Ink::dim});
  if (const Call* command = session.transcript.running_command())
    line.add(command->has_terminal ? " · ctrl+b background · ctrl+t input" : " · ctrl+b background", {Ink::dim});
  return line;
}

std::string_view App::placeholder() const {
  if (!questions_.empty()) return "";
  return session.standing.is_busy() ? "enter steers · tab queues" : invitation;
}

Frame App::editor_frame(Editor& editor, std::string_view placeholder) const {
  const Line lead =
      composer.vi && !composer.vi->inserting() ? Line("❮ ", {Ink::link, bold}) : Line("❯ ", {Ink::accent, bold});
  const Frame padding{Lines(size_.rows < roomy ? 0 : 1)};
  Frame frame{{Line()}};
  frame.add(padding);
  frame.add(editor.view(lead, {size_.columns, size_.rows / 3}));
  if (editor.empty()) frame.rows.back() = clipped(frame.rows.back().add(placeholder, {Ink::dim}), size_.columns);
  frame.add(padding);
  for (std::size_t row = 1; row < frame.rows.size(); ++row) frame.rows[row].fill = Paper::band;
  return frame;
}

// It reads nothing of the session, and leaves the keys to be taken when that is open.
void App::draw_early(const Lines& finished) {
  Editor typed;
  for (const Key& key : keys_) {
    if (key.kind == Key::Kind::text || key.kind == Key::Kind::named) typed.press(key);
  }
  send(screen_.draw(finished, editor_frame(typed, invitation), size_, theme_));
}

// From the bottom up, as what is under way gets the rows that are left.
Frame App::frame() {
  const std::string_view spinner = spinner_at(Clock::now());
  const Standing& standing = session.standing;
  const bool is_asked = !questions_.empty() && !panel_;
  Frame lower;
  if (is_asked) lower = questions_.front().view(size_);
  if (!panel_) {
    Lines lines = is_asked ? Lines() : agenda(standing, size_.rows < roomy ? 4 : 8);
    append(lines, queue_lines(standing));
    if (standing.is_busy() && !is_asked) lines.insert(lines.begin(), activity_line(spinner));
    if (rewinding)
      lines.emplace_back("This replaces the earlier message, on a new branch · esc cancels", Style{Ink::warning});
    if (!lines.empty()) lower.rows.emplace_back();
    append(lower.rows, std::move(lines));
  }
  if (panel_) {
    lower.add(panel_->view(size_));
  } else {
    Frame editor = editor_frame(composer.editor, placeholder());
    if (is_asked && questions_.front().focused) editor.caret.reset();
    lower.add(editor);
    const Lines menu = shows_keys_ ? key_list(size_.columns) : composer.menu(size_);
    const std::string_view hint =
        flash_.empty() && !session.link.is_up() ? "the daemon has stopped" : std::string_view(flash_);
    append(lower.rows, menu.empty() ? Lines{status_line(standing, hint, size_.columns)} : menu);
  }
  for (Line& row : lower.rows) row = clipped(row, size_.columns);

  const int room = size_.rows - static_cast<int>(lower.rows.size());
  Lines live = session.transcript.live(spinner, !is_asked);
  keep_last(live, room);
  Frame whole{wrap(live, size_.columns)};
  keep_last(whole.rows, room);
  whole.add(lower);
  return whole;
}

void App::draw() {
  const bool was_resized = std::exchange(size_, Terminal::size()) != size_;
  session.transcript.columns = size_.columns;
  drawn_at_ = Clock::now();
  is_stale_ = false;
  if (drawn_at_ >= flash_ends_) flash_.clear();
  const std::string& title = session.standing.title;
  if (const std::string now = fmt::format("{}{}", questions_.empty() ? "" : "[!] ", title.empty() ? "tenon" : title);
      std::exchange(title_, now) != now)
    Terminal::set_title(now);

  if (panel_ && panel_->fills_screen()) {
    if (!second_screen_) clear();
    Terminal::use_second_screen(true);
    if (was_resized) send("\x1b[H");
    if (!second_screen_ || was_resized) second_screen_.emplace(false);
    Frame page = panel_->view(size_);
    if (!questions_.empty()) page.rows.back() = Line(" tenon needs you · esc closes this", {Ink::warning, bold});
    for (Line& row : page.rows) row = clipped(row, size_.columns);
    return send(second_screen_->draw({}, std::move(page), size_, theme_));
  }
  second_screen_.reset();
  Terminal::use_second_screen(false);
  if (!questions_.empty()) {
    if (panel_) asked_at_ = drawn_at_;  // It is not to be seen yet.
    if (composer.editor.empty() && drawn_at_ >= std::max(asked_at_, pressed_at_) + question_delay)
      questions_.front().focused = true;
    if (panel_) questions_.front().focused = false;
    session.transcript.note(questions_.front().take_overflow(size_));
  }
  Lines finished = session.transcript.take_finished();
  link_paths(finished, session.cwd);
  send(screen_.draw(finished, frame(), size_, theme_));
}

// Leaves only the finished lines, with the cursor below them.
void App::clear() {
  if (std::exchange(second_screen_, std::nullopt)) send("\x1b[?25h");
  Terminal::use_second_screen(false);
  send(screen_.draw(session.transcript.take_finished(), {}, Terminal::size(), theme_));
  title_.clear();
}

}  // namespace tenon::tui
