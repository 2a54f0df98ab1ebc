#include "clients/cli/tunnel.hpp"

#include <array>
#include <csignal>

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "protocol/rpc/message.hpp"
#include "protocol/types/exec.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view greeting_method = "_tenon/remote";

// A login shell has the user's PATH and keys. Two shells read the line, so each word goes as Base64.
std::vector<std::string> ssh_arguments(const Host& host, std::vector<std::string> options,
                                       std::span<const std::string> words) {
  std::string line = fmt::format("exec $SHELL -lc 'exec tenon {} _{}", relayed_flag, to_base64(host.folder));
  for (const std::string& word : words) line += " _" + to_base64(word);
  options.insert(options.begin(), {"ssh", "-oServerAliveInterval=5", "-oServerAliveCountMax=3", "-oConnectTimeout=15",
                                   "-oRemoteCommand=none"});
  options.insert(options.end(), {"--", host.name, line + "'"});
  return options;
}

// A terminal that the UI has taken over cannot show a question of ssh's.
bool can_ask_for_password() {
  termios modes{};
  return ::tcgetattr(STDIN_FILENO, &modes) == 0 && (modes.c_lflag & ICANON) != 0;
}

}  // namespace

Host::Host(std::string_view given) {
  const std::size_t bracket = given.substr(0, given.find(':')).find('[');
  const std::size_t colon = given.find(':', bracket == npos ? 0 : given.find(']'));
  name = given.substr(0, colon);
  std::erase_if(name, [](char each) { return each == '[' || each == ']'; });
  if (colon != npos) folder = given.substr(colon + 1);
  if (folder == "~" || folder.starts_with("~/")) folder[0] = '.';
  if (name.empty() || name.starts_with('-')) throw BadInput("--host takes [USER@]HOST[:FOLDER]");
}

Tunnel::Tunnel(const Host& host, int failures) : host_(host.name) {
  std::vector<std::string> options{"-T"};
  if (failures > 0 || !can_ask_for_password()) options.emplace_back("-oBatchMode=yes");
  const std::vector<std::string> arguments = ssh_arguments(host, options, {});
  const std::vector<char*> words = c_strings(arguments);
  rpc::SocketPair pair;
  socket = std::move(pair.ours);
  Pipe errors;
  ssh_ = ::fork();
  if (ssh_ < 0) throw_errno("cannot start ssh");
  if (ssh_ == 0) {
    ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    std::ignore = std::signal(SIGINT, SIG_IGN);  // Ctrl-C is for the turn.
    if (failures > 0) ::sleep(1U << std::min(failures - 1, 4));
    ::dup2(pair.theirs.get(), STDIN_FILENO);
    ::dup2(pair.theirs.get(), STDOUT_FILENO);
    ::dup2(errors.write.get(), STDERR_FILENO);
    ::execvp(words[0], words.data());
    std::ignore = write_all(STDERR_FILENO, "ssh is not installed");
    ::_exit(1);
  }
  errors_ = std::move(errors.read);
  ::fcntl(errors_.get(), F_SETFL, O_NONBLOCK);  // A ControlMaster that ssh leaves behind may keep it open.
}

Tunnel::~Tunnel() {
  ::kill(ssh_, SIGKILL);
  ::waitpid(ssh_, nullptr, 0);
}

// A login may print other things first. The daemon says nothing until it is spoken to.
void Tunnel::await_greeting() {
  const std::string start = fmt::format(R"({{"jsonrpc":"2.0","method":"{}")", greeting_method);
  rpc::FrameReader lines(std::size_t{1} << 20);
  std::array<char, 4096> buffer{};
  for (ssize_t count = 0; (count = ::read(socket.get(), buffer.data(), buffer.size())) > 0;) {
    lines.feed(std::string_view(buffer.data(), count));
    while (const auto line = lines.next()) {
      if (!line->text.starts_with(start)) continue;
      greeting = std::string(line->text) + '\n';
      const rpc::Message message = rpc::parse_message(line->text);
      folder = Peek(message.body)["cwd"].text();
      return;
    }
  }
  ::waitid(P_PID, ssh_, std::array<siginfo_t, 1>{}.data(), WEXITED | WNOWAIT);  // Its reason comes last.
  const std::string_view said(buffer.data(), std::max<ssize_t>(0, ::read(errors_.get(), buffer.data(), buffer.size())));
  throw Error(fmt::format("cannot reach tenon on {}: {}", host_, summary(to_utf8(std::string(said)), 400)));
}

void run_there(const Host& host, std::span<const std::string> words) {
  const bool has_terminal = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDOUT_FILENO) != 0;
  const std::vector<std::string> arguments =
      ssh_arguments(host, {has_terminal ? "-t" : "-T", "-oLogLevel=ERROR"}, words);
  ::execvp("ssh", c_strings(arguments).data());
  throw_errno("cannot start ssh");
}

std::vector<std::string> take_relayed(std::span<const std::string> packed) {
  std::vector<std::string> words;
  for (const std::string& word : packed) words.push_back(from_base64(word.substr(1)));
  if (words.empty()) throw BadInput("--relayed is for what --host starts");
  if (!words[0].empty() && ::chdir(words[0].c_str()) != 0) throw_errno("cannot enter " + words[0]);
  words.erase(words.begin());
  if (!words.empty()) return words;
  print('\n' + rpc::notification(greeting_method, json::object{{"cwd", absolute_path()}}));
  return {"acp"};
}

}  // namespace tenon::cli
