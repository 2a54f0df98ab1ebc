#include "clients/tui/plain.hpp"

#include <array>
#include <csignal>

#include <fmt/format.h>
#include <poll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/tui/prompt.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

constexpr std::size_t longest_line = 4'096;

// Words in place of the marks that start lines.
std::string spoken(const Line& line) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 6> words{
      {{"❯ ", "You: "}, {"● ", "Done: "}, {"✗ ", "Not done: "}, {"○ ", "Not run: "}, {"∴ ", ""}, {"  │ ", "    "}}};
  std::string text = line.text();
  for (const auto& [mark, word] : words) {
    if (text.starts_with(mark)) text.replace(0, mark.size(), word);
  }
  return text + '\n';
}

}  // namespace

Plain::Plain(Session& session) : session_(session) {
  session.on_turn_end = [] {};
  session.on_questions_void = [this] { questions_.reset(); };
  session.on_message = [this](rpc::Message message) {
    if (!questions_) questions_.emplace(session_.link.client());
    if (message.method == method::CancelRequest::name)
      return questions_->withdraw(Peek(message.body)["requestId"].value());
    if (!message.id) return;
    show();
    questions_->add(std::move(message));
  };
}

void Plain::show() {
  std::string text;
  for (const Line& line : session_.transcript.take_finished()) text += spoken(line);
  if (!text.empty()) prompted_ = awaits_ = false;
  if (!awaits_ && !session_.standing.is_busy() && !std::exchange(prompted_, true)) text += "> ";
  cli::print(text);
}

void Plain::submit(const Editor& message) {
  const std::string text(trim(message.unfolded()));
  prompted_ = false;
  if (text.empty()) return;
  const auto [name, argument] = command_in(text);
  if (const event::Option* option = session_.standing.option(name); option != nullptr && argument.empty()) {
    std::string choices;
    for (const event::Option::Choice& choice : option->choices) choices += fmt::format("\n/{} {}", name, choice.value);
    return session_.transcript.note(fmt::format("It is {}. Choose with:{}", option->value, choices), Ink::plain);
  }
  if (name == "model" || session_.standing.option(name) != nullptr) return session_.set(name, argument);
  if (name == "new") return session_.create(session_.settings());
  awaits_ = true;
  session_.send(prompt_of(message, {.steer = true}));
}

// False at the end of the input.
bool Plain::read_line() {
  std::array<char, longest_line> buffer;
  const ssize_t count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count <= 0) return false;
  if (count == std::ssize(buffer)) throw BadInput("The terminal cut that line at 4,095 bytes, so it was not sent.");
  typed_.append(buffer.data(), count);
  if (trim(typed_) == "/quit" || trim(typed_) == "/exit") return false;
  if (typed_.ends_with("\\\n")) {
    typed_.erase(typed_.size() - 2, 1);
  } else {
    Editor message;
    message.paste(to_utf8(std::exchange(typed_, "")));
    submit(message);
  }
  return true;
}

void Plain::run(const Editor& first) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  pthread_sigmask(SIG_BLOCK, &interrupt, nullptr);
  const Fd interrupts(::signalfd(-1, &interrupt, SFD_CLOEXEC));
  cli::print(printable(
      fmt::format("tenon in {}. /help lists the commands. Ctrl-C interrupts, and Ctrl-D leaves.\n", session_.cwd)));
  submit(first);
  for (bool goes_on = true; goes_on;) {
    session_.catch_up();
    show();
    std::array<pollfd, 3> fds{{{session_.link.fd(), POLLIN}, {STDIN_FILENO, POLLIN}, {interrupts.get(), POLLIN}}};
    ::poll(fds.data(), fds.size(), -1);
    session_.attempt([&] {
      if (fds[2].revents != 0 && cli::take_interrupt(interrupts)) {
        goes_on = session_.standing.is_busy();
        if (goes_on) session_.interrupt();
      } else if (fds[0].revents != 0) {
        session_.receive();
      } else if (fds[1].revents == POLLIN && questions_ && questions_->waiting()) {
        questions_->read_answer();
      } else if (fds[1].revents != 0) {
        goes_on = read_line();
      }
    });
  }
  cli::print_error("\n");
}

}  // namespace tenon::tui
