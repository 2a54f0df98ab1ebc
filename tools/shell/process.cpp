#include "tools/shell/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <limits>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/shell/channel.hpp"
#include "tools/shell/guard.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_typed = 4000;  // A terminal drops the rest of a longer line.

// Returns how much it read. Closes the pipe at its end.
std::size_t read_some(Fd& pipe, std::string& out) {
  std::array<char, 65'536> buffer;
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) out.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN)) pipe.close();
  return std::max<ssize_t>(count, 0);
}

// Reads what is there now, and not to the end: a process left behind may keep the pipe open, or keep filling it.
void read_present(Fd& pipe, std::string& out) {
  constexpr std::size_t largest_pipe = 1 << 20;
  const std::size_t enough = out.size() + largest_pipe;
  for (pollfd input{pipe.get(), POLLIN}; pipe && out.size() < enough && ::poll(&input, 1, 0) > 0;) {
    if (read_some(pipe, out) == 0) return;
  }
}

}  // namespace

Keyboard::Keyboard(Input input, std::vector<Fd> ends) : input_(input), ends_(std::move(ends)) {
  ::fcntl(ends_.at(0).get(), F_SETFL, O_NONBLOCK);
}

void Keyboard::type(std::string text) {
  if (input_ == Input::none) throw Error("it takes no input, as it was started without background or terminal");
  if (ends_.empty()) throw Error("its input has been ended");
  if (text.size() > max_typed) {
    throw BadInput(fmt::format("that is {} bytes, and at most {} can be typed at once", text.size(), max_typed));
  }
  const bool ends = input_ == Input::pipe && text.ends_with('\x04');
  if (ends) text.pop_back();
  if (input_ == Input::terminal) std::ranges::replace(text, '\n', '\r');  // What the Enter key sends.
  const std::size_t taken = std::max<ssize_t>(::write(ends_[0].get(), text.data(), text.size()), 0);
  if (taken < text.size()) throw Error(fmt::format("it is not reading its input, and took only {} bytes", taken));
  if (ends) ends_.clear();
}

Fd Keyboard::release() { return ends_.empty() ? Fd() : std::move(std::exchange(ends_, {})[0]); }

bool Keyboard::is_secret() const {
  termios modes{};
  return !ends_.empty() && ::tcgetattr(ends_[0].get(), &modes) == 0 && (modes.c_lflag & (ECHO | ICANON)) == ICANON;
}

bool Process::wait(Clock::time_point deadline, const std::stop_token& stop) {
  const Clock::time_point now = Clock::now();
  if (deadline <= now || stop.stop_requested()) return false;
  const bool resting = now < rest_;
  const auto left =
      std::chrono::ceil<std::chrono::milliseconds>((resting ? std::min(rest_, deadline) : deadline) - now);
  const std::stop_callback wake(stop, [this] { static_cast<void>(write_all(alarm_.write.get(), "!")); });
  std::array<pollfd, 5> inputs{{{resting ? -1 : output_pipe_.get(), POLLIN},
                                {error_pipe_.get(), POLLIN},
                                {guard_.get(), POLLIN},
                                {control_.get(), POLLIN},
                                {alarm_.read.get(), POLLIN}}};
  const int ready = ::poll(inputs.data(), inputs.size(),
                           static_cast<int>(std::min<std::int64_t>(left.count(), std::numeric_limits<int>::max())));
  if (inputs[0].revents != 0) read_some(output_pipe_, output);
  if (inputs[1].revents != 0) read_some(error_pipe_, errors);
  if (inputs[2].revents != 0) (inputs[2].revents & POLLIN) != 0 ? guard::answer(guard_, may_make_) : guard_.close();
  if (inputs[3].revents != 0) take_report();
  if (std::string rung; inputs[4].revents != 0) read_some(alarm_.read, rung);
  return ready != 0 || resting;
}

void Process::end() {
  if (control_) ::shutdown(control_.get(), SHUT_WR);
}

std::optional<Process::Census> Process::census() {
  if (gone()) return std::nullopt;
  send_message(control_, {word::list});
  pollfd answer{control_.get(), POLLIN};
  while (!gone() && !census_ && ::poll(&answer, 1, 5000) != 0) take_report();
  return std::exchange(census_, std::nullopt);
}

void Process::take_report() {
  auto report = receive_message(control_);
  const std::string_view kind = report ? std::string_view(report->fields[0]) : "";
  if (!report || kind == word::finished) control_.close();
  read_present(output_pipe_, output);
  read_present(error_pipe_, errors);
  if (!report) return;
  if (kind == word::failed) throw Error(report->fields.at(1));
  if (kind == word::guard) {
    guard_ = std::move(report->descriptors.at(0));
  } else if (kind == word::input) {
    if (input_ == Input::terminal) output_pipe_ = Fd(::fcntl(report->descriptors.at(0).get(), F_DUPFD_CLOEXEC, 0));
    keyboard = Keyboard(std::exchange(input_, Input::none), std::move(report->descriptors));
  } else if (kind == word::running) {
    census_ = {report->number(1), {report->fields.begin() + 2, report->fields.end()}};
  } else {
    status_ = report->number(1);
  }
}

std::string describe_status(int status) {
  if (!WIFSIGNALED(status)) return fmt::format("Exit status {}", WEXITSTATUS(status));
  return fmt::format("Ended by signal {}: {}", WTERMSIG(status), ::strsignal(WTERMSIG(status)));
}

}  // namespace tenon::tools
