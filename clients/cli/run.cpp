// `tenon run`: one turn without a UI.
#include <algorithm>
#include <ranges>

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/follower.hpp"
#include "clients/cli/permissions.hpp"
#include "clients/cli/session_flags.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t max_prompt_size = std::size_t{16} << 20;

struct RunOptions {
  std::string prompt = "-";
  std::map<std::string, std::string> settings;
  std::optional<std::string> resume;
  bool continue_last = false;
  std::vector<std::string> attachments;
  std::optional<std::string> output_schema;  // A file, or the JSON itself.
  bool background = false;
  bool steer = false;
  Output output = Output::text;
};

RunOptions options_of(const Given& given) {
  RunOptions options{given.text("PROMPT").value_or("-"),
                     settings_of(given),
                     given.text("--resume"),
                     given.has("--continue"),
                     given.all("--attach"),
                     given.text("--output-schema"),
                     given.has("--background"),
                     given.has("--steer")};
  if (options.steer && !options.resume) options.continue_last = true;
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
  if (text.find('\0') != npos) throw BadInput("the prompt is binary or UTF-16; send it as UTF-8 text");
  if (!is_utf8(text)) print_error("The prompt is not UTF-8, so some of its characters were replaced.\n");
  if (trim(without_bom(text)).empty()) throw BadInput("the prompt is empty; try: tenon run \"Explain this project\"");
  return to_utf8(std::string(without_bom(text)));
}

method::Prompt prompt_of(const RunOptions& options, bool attended) {
  method::PromptOptions ours{
      .unattended = !attended && !options.background, .steer = options.steer, .background = options.background};
  if (!opens_new_session(options)) ours.settings = options.settings;  // A new one starts with them.
  if (options.output_schema) ours.outputSchema = schema_from(*options.output_schema);
  method::Prompt prompt{._meta = {{ours}}};
  for (const std::string& path : options.attachments)
    prompt.prompt.push_back(attachment_block("file://" + to_utf8(fs::absolute(path)), file_named(path)));
  prompt.prompt.emplace_back(json::object{{"type", "text"}, {"text", prompt_text(options)}});
  return prompt;
}

std::string open_session(Client& client, const RunOptions& options) {
  if (opens_new_session(options)) {
    const method::Meta<method::NewSession::Settings> meta{options.settings};
    return std::string(Peek(client.call(method::NewSession{fs::current_path(), meta}))["sessionId"].text());
  }
  std::string id = options.steer ? session_at_work(client, options.resume) : session_meant(client, options.resume);
  const json::value resumed = client.call(method::ResumeSession{id});
  for (const json::value& option : Peek(resumed)["configOptions"].items()) {
    const std::string_view value = Peek(option)["currentValue"].text();
    if (Peek(option)["configId"].text() == "mode" && value == "bypass" && !options.settings.contains("mode")) {
      print_error(styled(Style::yellow, "This session is still in the mode bypass.") + '\n');
    }
  }
  return id;
}

int leave(const std::string& session, Output output) {
  print(output == Output::text ? session + '\n' : serialize(json::object{{"session_id", session}}) + '\n');
  if (output == Output::text && ::isatty(STDERR_FILENO) != 0)
    print_error(styled(Style::dim, "It runs in the background. `tenon attach` follows it, and `tenon stop` stops it.") +
                '\n');
  return 0;
}

int run(const Home& home, const Given& given) {
  const RunOptions options = options_of(given);
  TurnView view(options.output, options.output_schema.has_value());
  std::string session;
  TurnEnd end;
  bool interrupted = false;
  try {
    const bool attended = is_attended();
    const bool typed = attended && reads_stdin(options);
    method::Prompt prompt = typed ? method::Prompt{} : prompt_of(options, attended);
    Client client = Client::open(home, attended);
    settle_trust(client, given);
    session = open_session(client, options);
    if (typed) {
      client.notify(method::Typing{session});
      print_error("Type the prompt, then Ctrl-D.\n");
      prompt = prompt_of(options, attended);
    }
    Follower turn(client, view, session, attended);
    end = turn.send(std::move(prompt));
    interrupted = turn.interrupted();
  } catch (const std::exception& error) {
    view.finish(session, {Stop::error, error.what()});
    throw;
  }
  if (options.background && end.stop == Stop::end && !view.has_answer()) return leave(session, options.output);
  view.finish(session, end);
  if (int unread = 0; !reads_stdin(options) && ::isatty(STDIN_FILENO) == 0 &&
                      ::ioctl(STDIN_FILENO, FIONREAD, &unread) == 0 && unread > 0) {
    print_error("Standard input was not read, as a prompt was given. `tenon run -` reads it.\n");
  }
  if (interrupted) return 130;
  throw_unless_normal(end);
  return 0;
}

}  // namespace

Commands run_commands() {
  return {
      {"run", "Run one turn in this folder and print the reply", run,
       with_session_parameters({
           {"PROMPT", "What to do; with \"-\" or none, standard input is read"},
           {"--output-schema", "Print JSON that fits this JSON Schema", "FILE|JSON"},
           {"--background", "Print the session's id and leave it running; its questions wait for `tenon attach`"},
           {"--steer", "Enter the running turn after its current call, not after its end"},
           {"--output", "What to print", "FORMAT", Times::optional, {"text", "json", "stream-json"}},
       })},
  };
}

}  // namespace tenon::cli
