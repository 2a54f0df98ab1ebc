#include <csignal>
#include <ranges>

#include <fmt/format.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/permissions.hpp"
#include "clients/cli/questions.hpp"
#include "clients/cli/turn_view.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t max_prompt_size = std::size_t{16} << 20;
constexpr std::size_t max_attachment_size = std::size_t{23} << 20;  // As base64 it must fit a frame.

struct RunOptions {
  std::string prompt = "-";
  std::map<std::string, std::string> settings;
  std::optional<std::string> resume;
  bool continue_last = false;
  std::vector<std::string> attachments;
  std::optional<std::string> output_schema;  // A file, or the JSON itself.
  Output output = Output::text;
};

RunOptions options_of(const Given& given) {
  RunOptions options{given.text("PROMPT").value_or("-"),
                     permission_settings(given),
                     given.text("--resume"),
                     given.has("--continue"),
                     given.all("--attach"),
                     given.text("--output-schema")};
  if (options.resume && options.continue_last) throw BadInput("--continue excludes --resume");
  for (const std::string name : {"model", "mode", "effort"}) {
    if (const auto value = given.text("--" + name)) options.settings[name] = *value;
  }
  if (const auto name = given.text("--output"); name && name != "text") {
    options.output = name == "json" ? Output::json : Output::stream_json;
  }
  return options;
}

bool reads_stdin(const RunOptions& options) { return options.prompt == "-"; }
bool opens_new_session(const RunOptions& options) { return !options.resume && !options.continue_last; }

// A terminal drops what a line has past this length, without a word.
void refuse_cut_lines(std::string_view typed) {
  constexpr std::ptrdiff_t longest = 4'095;
  for (const auto line : std::views::split(typed, '\n')) {
    if (std::ranges::distance(line) >= longest) {
      throw BadInput("the terminal cut a line at 4,095 bytes; put the prompt in a file and run: tenon run - <FILE");
    }
  }
}

std::string prompt_text(const RunOptions& options) {
  const std::string text =
      reads_stdin(options) ? read_all(STDIN_FILENO, "the prompt", max_prompt_size) : options.prompt;
  if (reads_stdin(options) && ::isatty(STDIN_FILENO) != 0) refuse_cut_lines(text);
  if (trim(without_bom(text)).empty()) throw BadInput("the prompt is empty; try: tenon run \"Explain this project\"");
  return to_utf8(std::string(without_bom(text)));
}

std::string file_named(const std::string& path) {
  std::optional<std::string> bytes = read_file(path, max_attachment_size);
  if (!bytes) throw BadInput("there is no file " + path);
  return std::move(*bytes);
}

json::value schema_from(const std::string& given) {
  const std::string text = trim(given).starts_with('{') ? given : file_named(given);
  try {
    return parse_jsonc(text);
  } catch (const BadInput& error) {
    throw BadInput(fmt::format("--output-schema: {}", error.what()));
  }
}

method::Prompt prompt_of(const RunOptions& options, bool attended) {
  method::PromptOptions ours{.unattended = !attended};
  if (!opens_new_session(options)) ours.settings = options.settings;  // A new one starts with them.
  if (options.output_schema) ours.outputSchema = schema_from(*options.output_schema);
  method::Prompt prompt{._meta = {{ours}}};
  for (const std::string& path : options.attachments) {  // The daemon finds out what they are.
    const json::object resource{{"uri", "file://" + to_utf8(fs::absolute(path))},
                                {"blob", to_base64(file_named(path))}};
    prompt.prompt.emplace_back(json::object{{"type", "resource"}, {"resource", resource}});
  }
  prompt.prompt.emplace_back(json::object{{"type", "text"}, {"text", prompt_text(options)}});
  return prompt;
}

std::string open_session(Client& client, const RunOptions& options) {
  if (opens_new_session(options)) {
    const method::Meta<method::NewSession::Settings> meta{options.settings};
    return std::string(Peek(client.call(method::NewSession{fs::current_path(), meta}))["sessionId"].text());
  }
  std::string id = session_meant(client, options.resume);
  const json::value resumed = client.call(method::ResumeSession{id});
  for (const json::value& option : Peek(resumed)["configOptions"].items()) {
    const std::string_view value = Peek(option)["currentValue"].text();
    if (Peek(option)["configId"].text() == "mode" && value == "bypass" && !options.settings.contains("mode")) {
      print_error(styled(Style::yellow, "This session is still in the mode bypass.") + '\n');
    }
  }
  return id;
}

Fd catch_interrupts() {
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  return Fd(::signalfd(-1, &signals, SFD_CLOEXEC));
}

// Sends a prompt and follows its turn to the end.
class Turn {
 public:
  Turn(Client& client, TurnView& view, std::string session, bool attended)
      : client_(client), view_(view), session_(std::move(session)), attended_(attended), questions_(client) {}

  TurnEnd follow(method::Prompt prompt) {
    const Fd interrupts = catch_interrupts();
    prompt.sessionId = session_;
    request_ = client_.request(prompt);
    for (;;) {
      while (std::optional<rpc::Message> message = client_.next()) {
        if (std::optional<TurnEnd> end = handle(std::move(*message))) return *end;
      }
      std::array<pollfd, 3> fds{
          {{client_.fd(), POLLIN}, {interrupts.get(), POLLIN}, {questions_.waiting() ? STDIN_FILENO : -1, POLLIN}}};
      ::poll(fds.data(), fds.size(), -1);
      if (signalfd_siginfo signal{}; fds[1].revents != 0 && ::read(fds[1].fd, &signal, sizeof signal) > 0) {
        if (std::exchange(interrupted_, true)) return {Stop::cancelled};  // The second does not wait.
        cancel();
      } else if (fds[2].revents != 0) {
        if ((fds[2].revents & (POLLHUP | POLLERR)) != 0) throw Error("the terminal has closed; the question waits");
        questions_.read_answer();
      } else if (fds[0].revents != 0 && !client_.receive()) {
        throw_daemon_gone();
      }
    }
  }

  bool interrupted() const { return interrupted_; }

 private:
  // While the prompt waits behind another client's turn, that turn is not ours to stop.
  void cancel() {
    started_ ? client_.notify(method::Cancel{session_}) : client_.notify(method::CancelRequest{request_});
  }

  std::optional<TurnEnd> handle(rpc::Message message) {
    const Peek body(message.body);
    if (message.method.empty() && message.id == json::value(request_)) {
      if (message.error && message.error->code == rpc::Code::cancelled) return TurnEnd{Stop::cancelled};
      if (message.error) throw rpc::RpcError(*message.error);
      started_ = true;
      if (interrupted_) cancel();
    } else if (message.method == "session/update") {
      const Peek update = body["update"];
      if (started_ || update["sessionUpdate"].text() == "notice") view_.show(body);
      if (started_ && update["state"].text() == "idle") return from_json<TurnEnd>(update["_meta"]["tenon"].value());
    } else if (message.method == method::CancelRequest::name) {
      questions_.withdraw(body["requestId"].value());
    } else if (!message.method.empty() && message.id && attended_) {
      view_.end_line();
      questions_.add(std::move(message));
    } else if (!message.method.empty() && message.id && !started_) {
      cancel();
      throw Error("an earlier turn of this session waits for an answer. In a terminal, run: tenon run --resume " +
                  session_ + " PROMPT");
    }
    return std::nullopt;
  }

  Client& client_;
  TurnView& view_;
  std::string session_;
  bool attended_;
  Questions questions_;
  std::int64_t request_ = 0;
  bool started_ = false;
  bool interrupted_ = false;
};

int run(const Home& home, const Given& given) {
  const RunOptions options = options_of(given);
  TurnView view(options.output, options.output_schema.has_value());
  std::string session;
  TurnEnd end;
  bool interrupted = false;
  try {
    const bool attended = ::isatty(STDIN_FILENO) != 0 && ::isatty(STDERR_FILENO) != 0;
    const bool typed = attended && reads_stdin(options);
    method::Prompt prompt = typed ? method::Prompt{} : prompt_of(options, attended);
    Client client = Client::open(home, attended);
    settle_trust(client, given, attended);
    session = open_session(client, options);
    if (typed) {
      client.notify(method::Typing{session});
      print_error("Type the prompt, then Ctrl-D.\n");
      prompt = prompt_of(options, attended);
    }
    Turn turn(client, view, session, attended);
    end = turn.follow(std::move(prompt));
    interrupted = turn.interrupted();
  } catch (const std::exception& error) {
    view.finish(session, {Stop::error, error.what()});
    throw;
  }
  view.finish(session, end);
  if (int unread = 0; !reads_stdin(options) && ::isatty(STDIN_FILENO) == 0 &&
                      ::ioctl(STDIN_FILENO, FIONREAD, &unread) == 0 && unread > 0) {
    print_error("Standard input was not read, as a prompt was given. `tenon run -` reads it.\n");
  }
  if (interrupted) return 130;
  switch (end.stop) {
    case Stop::length: throw Error("the reply was cut off at the model's output limit");
    case Stop::refusal: throw Error("the model refused to answer");
    case Stop::cancelled: throw Error("the turn was stopped by another client or the daemon");
    case Stop::limit:
    case Stop::error: throw Error(end.error.value_or("the turn failed"));
    default: return 0;
  }
}

}  // namespace

Commands run_commands() {
  return {
      {"run", "Run one turn in this folder and print the reply", run,
       with_permission_parameters({
           {"PROMPT", "What to do; with \"-\" or none, standard input is read"},
           {"--model", "The model, such as anthropic/claude-sonnet-5-6", "PROVIDER/ID"},
           {"--mode", "What runs unasked: ask (the default), accept-edits, auto, plan, dont-ask or bypass", "MODE"},
           {"--effort", "How hard the model thinks: none, minimal, low, medium, high, xhigh or max", "LEVEL"},
           {"--attach", "An image or PDF to send with the prompt", "FILE", Times::many},
           {"--output-schema", "Print JSON that fits this JSON Schema", "FILE|JSON"},
           {"--resume", "Go on with a session", "SESSION"},
           {"--continue,-c", "Go on with this folder's last session"},
           {"--output", "What to print", "FORMAT", Times::optional, {"text", "json", "stream-json"}},
       })},
  };
}

}  // namespace tenon::cli
