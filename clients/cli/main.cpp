#include <csignal>

#include <CLI/CLI.hpp>

#include "clients/cli/auth.hpp"
#include "clients/cli/commands.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/models.hpp"
#include "clients/cli/run.hpp"
#include "clients/cli/usage.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace {

using namespace tenon;
using namespace tenon::cli;

constexpr int wrong_usage = 2;

// The command line. Parsing it chooses the action.
struct Arguments {
  CLI::App app{"tenon is a coding agent. Its sessions live in a small daemon, which starts when it is needed.",
               "tenon"};
  std::function<int(const Home&)> action;
  RunOptions run_options;
  method::ListModels listing;
  method::CheckModels checking;
  std::string download;
  method::StopJob job;
  std::string provider;
  UsageOptions usage_options;
  bool as_json = false;

  Arguments() {
    app.set_version_flag("--version", "tenon " + std::string(version()));
    app.require_subcommand(0, 1);
    add_run();
    add_models();
    add_json(command(app, "sessions", "List sessions, newest first", with_json(list_sessions)));

    add_auth();
    add_usage();

    CLI::App* jobs = add_json(command(app, "jobs", "List what commands have left running", with_json(list_jobs)));
    CLI::App* stop = command(*jobs, "stop", "End a job", [this](const Home& home) { return stop_job(home, job); });
    stop->add_option("SESSION", job.sessionId)->required();
    stop->add_option("ID", job.id)->required();

    CLI::App* daemon = app.add_subcommand("daemon", "Start, stop or look at the daemon")->require_subcommand(1);
    command(*daemon, "start", "Start it, unless it runs", start_daemon);
    command(*daemon, "stop", "Interrupt its turns and stop it; sessions are kept", stop_daemon);
    add_json(command(*daemon, "status", "Say whether it runs", with_json(daemon_status)));

    command(app, "acp", "Speak the Agent Client Protocol on standard input and output, for editors", relay_acp);
    command(app, "doctor", "Check the set-up", doctor);
  }

  void add_run() {
    CLI::App* run = command(app, "run", "Run one turn in this folder and print the reply",
                            [this](const Home& home) { return cli::run(home, run_options); });
    run->add_option("PROMPT", run_options.prompt, "What to do; with \"-\" or none, standard input is read");
    const auto add_setting = [&](const std::string& name, const std::string& value, const std::string& help) {
      run->add_option_function<std::string>(
             "--" + name, [this, name](const std::string& chosen) { run_options.settings[name] = chosen; }, help)
          ->type_name(value);
    };
    add_setting("model", "PROVIDER/ID", "The model, such as anthropic/claude-sonnet-5-6");
    add_setting("mode", "MODE", "What runs unasked: ask (the default), accept-edits, auto, plan, dont-ask or bypass");
    add_setting("effort", "LEVEL", "How hard the model thinks: none, minimal, low, medium, high, xhigh or max");
    run->add_option("--attach", run_options.attachments, "An image or PDF to send with the prompt")
        ->type_name("FILE")
        ->allow_extra_args(false);
    run->add_option("--output-schema", run_options.output_schema, "Print JSON that fits this JSON Schema")
        ->type_name("FILE|JSON");
    CLI::Option* resume = run->add_option("--resume", run_options.resume, "Go on with a session")->type_name("SESSION");
    run->add_flag("-c,--continue", run_options.continue_last, "Go on with this folder's last session")
        ->excludes(resume);
    static const std::map<std::string, Output> formats{
        {"text", Output::text}, {"json", Output::json}, {"stream-json", Output::stream_json}};
    run->add_option_function<std::string>(
           "--output", [this](const std::string& name) { run_options.output = formats.at(name); }, "What to print")
        ->check(CLI::IsMember(formats))
        ->type_name("FORMAT");
  }

  void add_models() {
    CLI::App* models = add_json(command(app, "models", "List the models that you can use now",
                                        [this](const Home& home) { return list_models(home, listing, as_json); }));
    models->add_option_function<std::string>(
        "PROVIDER", [this](const std::string& name) { listing.provider = name; }, "List all of this provider's");
    models->add_flag("--all", listing.all, "Shorten no provider's list");
    command(*models, "refresh", "Download windows, prices and abilities from models.dev", refresh_models);

    CLI::App* check =
        add_json(command(*models, "check", "Find out which answer and call tools, with one tiny paid request each",
                         [this](const Home& home) { return check_models(home, checking, as_json); }));
    check->add_option("NAME", checking.names,
                      "A model, or a provider for three of its models; with none, one of each provider");
    check->add_flag("--all", checking.all, "Check every model of those providers");

    const auto add_download = [&](const std::string& name, const std::string& help, auto act) {
      command(*models, name, help, [this, act](const Home& home) { return act(home, download); })
          ->add_option("MODEL", download, "Such as ollama/qwen3")
          ->required();
    };
    add_download("pull", "Download a model to this machine", pull_model);
    add_download("rm", "Delete a downloaded model", remove_model);
  }

  void add_auth() {
    CLI::App* auth = add_json(command(app, "auth", "List, store or remove providers' keys", with_json(list_keys)));
    add_json(command(*auth, "list", "Say where each key comes from", with_json(list_keys)));
    CLI::App* login = command(*auth, "login", "Store a key, which is asked for or read from standard input",
                              [this](const Home& home) { return log_in(home, provider); });
    login->add_option("PROVIDER", provider, "Such as anthropic, openai or google");
    login->allow_extras()->callback([login] {  // The usual message would repeat the key.
      if (!login->remaining().empty()) throw BadInput("name only the provider: the key is asked for, or piped in");
    });
    command(*auth, "logout", "Remove a stored key", [this](const Home& home) { return log_out(home, provider); })
        ->add_option("PROVIDER", provider)
        ->required();
  }

  void add_usage() {
    CLI::App* usage = add_json(command(app, "usage", "Chart tokens, cost and active time",
                                       [this](const Home& home) { return show_usage(home, usage_options, as_json); }));
    usage->add_option("--by", usage_options.by, "What each line is: a day, or with --session a turn, unless you say")
        ->check(CLI::IsMember({"day", "model", "session", "turn"}));
    usage->add_option("--days", usage_options.days, "How many, counting today: 30, or with --session all")
        ->check(CLI::Range(1, max_usage_days));
    usage->add_option("--session", usage_options.session, "Only this session")->type_name("ID");
  }

  // The innermost command that was named sets the action last.
  CLI::App* command(CLI::App& parent, const std::string& name, const std::string& help,
                    std::function<int(const Home&)> chosen) {
    return parent.add_subcommand(name, help)->preparse_callback([this, chosen = std::move(chosen)](std::size_t) {
      action = chosen;
    });
  }

  CLI::App* add_json(CLI::App* command) {
    command->add_flag("--json", as_json, "Print JSON");
    return command;
  }

  std::function<int(const Home&)> with_json(int (*command)(const Home&, bool)) {
    return [this, command](const Home& home) { return command(home, as_json); };
  }
};

}  // namespace

int main(int argc, char** argv) try {
  std::ignore = std::signal(SIGPIPE, SIG_IGN);
  Arguments arguments;
  try {
    arguments.app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return arguments.app.exit(error) == 0 ? 0 : wrong_usage;
  }
  if (arguments.action) return arguments.action(Home(current_environment()));
  print(arguments.app.help());
  return 0;
} catch (const std::exception& error) {
  print_error("tenon: " + printable(error.what()) + '\n');
  return rpc::to_rpc_error(error).code == rpc::Code::invalid_params ? wrong_usage : 1;
}
