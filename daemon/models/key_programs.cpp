#include "daemon/models/key_programs.hpp"

#include <algorithm>
#include <csignal>

#include <fmt/format.h>
#include <poll.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/platform.hpp"

namespace tenon::models {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_output = 65'536;

// Unless it is waited for, it is killed with its process group.
class Child {
 public:
  explicit Child(pid_t pid) : pid_(pid), ended_(static_cast<int>(::syscall(SYS_pidfd_open, pid, 0))) {}
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;
  ~Child() {
    if (pid_ == 0) return;
    ::kill(-pid_, SIGKILL);
    wait();
  }

  int ended() const { return ended_.get(); }  // Readable from then on.

  int wait() {
    int status = 0;
    while (::waitpid(pid_, &status, 0) < 0 && errno == EINTR) continue;
    pid_ = 0;
    return status;
  }

 private:
  pid_t pid_;
  Fd ended_;
};

void read_into(std::string& text, const Fd& pipe) {
  std::array<char, 4'096> buffer;
  text.append(buffer.data(), std::max<ssize_t>(::read(pipe.get(), buffer.data(), buffer.size()), 0));
  if (text.size() > max_output) throw Error("printed far more than a key");
}

KeyProgram secret_tool(std::vector<std::string> words, const std::string& entry) {
  words.insert(words.begin(), {"/usr/bin/env", "secret-tool"});
  words.insert(words.end(), {"service", "tenon", "entry", entry});
  return {std::move(words)};
}

}  // namespace

std::string KeyProgram::run(const Environment& environment, const std::stop_token& stop) const {
  std::vector<std::string> variables;
  for (const auto& [name, value] : environment) variables.push_back(fmt::format("{}={}", name, value));
  Pipe in, out, errors, alarm;
  if (!write_all(in.write.get(), input)) throw_errno("could not be given the key");
  in.write.close();
  const std::stop_callback wake(stop, [&] { std::ignore = write_all(alarm.write.get(), "!"); });
  Child child(tools::platform::spawn(arguments, variables, {in.read.get(), out.write.get(), errors.write.get()}));

  std::string printed, complaint;
  for (const auto deadline = Clock::now() + timeout;;) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - Clock::now()).count();
    if (stop.stop_requested()) throw Cancelled();
    if (left <= 0) throw Error(fmt::format("did not finish in {} s", timeout.count()));
    std::array<pollfd, 4> inputs{
        {{out.read.get(), POLLIN}, {errors.read.get(), POLLIN}, {child.ended(), POLLIN}, {alarm.read.get(), POLLIN}}};
    ::poll(inputs.data(), inputs.size(), static_cast<int>(left));
    if (inputs[0].revents != 0) {
      read_into(printed, out.read);
    } else if (inputs[1].revents != 0) {
      read_into(complaint, errors.read);
    } else if (inputs[2].revents != 0) {
      break;
    }
  }
  const int status = child.wait();
  if (status == 0) return printed;
  if (!WIFEXITED(status)) throw Error(fmt::format("was ended by signal {}", WTERMSIG(status)));
  std::string_view said = trim(complaint);
  said.remove_prefix(said.rfind('\n') + 1);
  throw Error(
      fmt::format("exited with status {}{}{}", WEXITSTATUS(status), said.empty() ? "" : ": ", summary(said, 400)));
}

bool may_have_keyring(const Environment& environment) {
  const std::string folder = variable(environment, "XDG_RUNTIME_DIR");
  return !variable(environment, "DBUS_SESSION_BUS_ADDRESS").empty() ||
         (!folder.empty() && ::access((folder + "/bus").c_str(), F_OK) == 0);
}

KeyProgram keyring_store(const std::string& entry, const std::string& provider, std::string key) {
  KeyProgram program = secret_tool({"store", "--label=tenon: " + provider}, entry);
  program.input = std::move(key);
  return program;
}

KeyProgram keyring_lookup(const std::string& entry) { return secret_tool({"lookup"}, entry); }

KeyProgram keyring_clear(const std::string& entry) { return secret_tool({"clear"}, entry); }

std::string checked_key(std::string_view text) {
  text = trim(without_bom(text));
  if (text.empty()) throw BadInput("is empty");
  if (text.size() > max_key_size) throw BadInput(fmt::format("is longer than {} bytes", max_key_size));
  if (std::ranges::any_of(text, [](unsigned char c) { return c <= ' ' || c > '~'; })) {
    throw BadInput("holds a space, a line break or another character that no key has");
  }
  return std::string(text);
}

}  // namespace tenon::models
