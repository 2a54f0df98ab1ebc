#include "tools/shell/process.hpp"

#include <algorithm>
#include <array>
#include <cerrno>

#include <poll.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "tools/shell/channel.hpp"

namespace tenon::tools {
namespace {

// Returns how much it read. Closes the pipe at its end.
ssize_t read_some(Fd& pipe, std::string& out) {
  std::array<char, 65'536> buffer;
  const ssize_t count = ::read(pipe.get(), buffer.data(), buffer.size());
  if (count > 0) out.append(buffer.data(), count);
  if (count == 0 || (count < 0 && errno != EINTR)) pipe.close();
  return std::max<ssize_t>(count, 0);
}

// Reads what is there now, and not to the end: a process left behind may keep the pipe open, or keep filling it.
void read_present(Fd& pipe, std::string& out) {
  int present = 0;
  if (!pipe || ::ioctl(pipe.get(), FIONREAD, &present) != 0) return;
  for (ssize_t left = present; left > 0 && pipe;) left -= read_some(pipe, out);
}

}  // namespace

bool Process::wait(Clock::time_point deadline, const std::stop_token& stop) {
  const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
  if (left <= 0 || stop.stop_requested()) return false;
  const std::stop_callback wake(stop, [this] { static_cast<void>(write_all(alarm_.write.get(), "!")); });
  std::array<pollfd, 4> inputs{{{output_pipe_.get(), POLLIN},
                                {error_pipe_.get(), POLLIN},
                                {control_.get(), POLLIN},
                                {stop.stop_possible() ? alarm_.read.get() : -1, POLLIN}}};
  const int ready = ::poll(inputs.data(), inputs.size(), static_cast<int>(left));
  if (inputs[0].revents != 0) read_some(output_pipe_, output);
  if (inputs[1].revents != 0) read_some(error_pipe_, errors);
  if (inputs[2].revents != 0) take_report();
  return ready != 0;
}

void Process::end() {
  if (control_) ::shutdown(control_.get(), SHUT_WR);
}

bool Process::hand_over() {
  if (gone()) return false;
  send_message(control_, {word::list});
  pollfd answer{control_.get(), POLLIN};
  while (!gone() && supervisor_ == 0 && ::poll(&answer, 1, 5000) != 0) take_report();
  if (supervisor_ == 0) return false;
  if (output_pipe_) send_message(control_, {word::drain}, {output_pipe_.get()});
  return true;
}

void Process::take_report() {
  const auto report = receive_message(control_);
  const std::string_view kind = report ? std::string_view(report->fields[0]) : "";
  if (!report || kind == word::finished) control_.close();
  read_present(output_pipe_, output);
  read_present(error_pipe_, errors);
  if (!report) return;
  if (kind == word::failed) throw Error(report->fields.at(1));
  if (kind == word::running) {
    supervisor_ = report->number(1);
    names_.assign(report->fields.begin() + 2, report->fields.end());
  } else {
    status_ = report->number(1);
  }
}

}  // namespace tenon::tools
