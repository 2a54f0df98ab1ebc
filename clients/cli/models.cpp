#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/figures.hpp"
#include "protocol/types/model_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

std::string window_of(const method::ModelInfo& model) {
  return model.context ? window_text(*model.context) : "max " + window_text(model.largest_context.value_or(0));
}

std::string price_of(const method::ModelInfo& model) {
  if (!model.input_price || !model.output_price) return "unknown";
  if (*model.input_price == 0 && *model.output_price == 0) return "free";
  return fmt::format("{:.3g} / {:.3g}", *model.input_price, *model.output_price);
}

std::string table_of(const std::vector<method::ModelInfo>& models) {
  std::size_t width = 0;
  for (const method::ModelInfo& model : models) width = std::max(width, model.name.size());
  std::string table;
  const auto add_row = [&](char mark, std::string_view name, std::string_view window, std::string_view price,
                           std::string_view abilities) {
    table += fmt::format("{} {:<{}}  {:>8}  {:<13}  {}", mark, name, width, window, price, abilities);
    table.replace(table.find_last_not_of(' ') + 1, std::string::npos, "\n");
  };
  add_row(' ', "MODEL", "WINDOW", "$/M IN / OUT", "ABILITIES");
  for (const method::ModelInfo& model : models) {
    add_row(model.is_default ? '*' : ' ', model.name, window_of(model), price_of(model),
            fmt::to_string(fmt::join(model.abilities, " ")) + (model.note ? " (" + *model.note + ")" : ""));
  }
  return printable(table);
}

std::string line_of(const method::ModelVerdict& verdict) {
  if (!verdict.answers) return fmt::format("FAIL  {}: {}\n", verdict.model, verdict.problem.value_or(""));
  return fmt::format("{:<5} {}: answers{} ({:.1f} s{})\n", verdict.calls_tools ? "ok" : "weak", verdict.model,
                     verdict.calls_tools ? " and calls tools" : ", but did not call the tool", verdict.seconds,
                     verdict.cost > 0 ? fmt::format(", ${:.4f}", verdict.cost.value_or(0)) : "");
}

// On a terminal, one line that is drawn over and over. Elsewhere, a line for each step and each tenth of it.
class ProgressView {
 public:
  ProgressView() {
    if (const auto size = terminal_size(STDERR_FILENO)) columns_ = size->columns;
  }
  ProgressView(const ProgressView&) = delete;
  ProgressView& operator=(const ProgressView&) = delete;
  ~ProgressView() {
    if (columns_ > 0) print_error("\r\x1B[K");
  }

  void show(const method::PullProgress& progress) {
    constexpr int cells = 20;
    std::string line = printable(progress.status);
    int percent = 0;
    if (progress.total > 0) {
      const double part = static_cast<double>(progress.done) / static_cast<double>(progress.total);
      percent = static_cast<int>(100 * std::clamp(part, 0.0, 1.0));
      if (columns_ > 0) line += fmt::format(" [{:<{}}]", std::string(percent * cells / 100, '#'), cells);
      line += fmt::format(" {:3}% of {}", percent, size_text(progress.total));
    }
    if (columns_ > 0) {
      print_error(fmt::format("\r{}\x1B[K", tail(line, columns_ - 1)));
    } else if (const std::pair step(progress.status, percent / 10); std::exchange(shown_, step) != step) {
      print_error(line + '\n');
    }
  }

 private:
  std::size_t columns_ = 0;  // Of the terminal, if there is one.
  std::pair<std::string, int> shown_;
};

int list_models(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  const method::ListModels request{.provider = given.text("PROVIDER"), .all = given.has("--all")};
  const auto [models, left_out, problems, addresses, must_choose] = Client::open(home).call(request);
  if (as_json) {
    print_json(to_json(models));
  } else if (!models.empty()) {
    print(table_of(models));
    if (std::ranges::any_of(models, &method::ModelInfo::is_default)) {
      print_error(styled(Style::dim, "* is the default. `tenon run --model MODEL` takes another.") + '\n');
    }
  }
  if (left_out > 0)
    print_error(styled(Style::dim, fmt::format("`tenon models --all` lists {} more.", left_out)) + '\n');
  if (!as_json && !request.provider && !request.all)
    print_error(styled(Style::dim, "`tenon models browser` lists the chat pages, which need no key.") + '\n');
  print_warnings(problems);
  return models.empty() ? 1 : 0;
}

int refresh_models(const Home& home, const Given& /*given*/) {
  const auto result = Client::open(home).call(method::RefreshModels{});
  print(fmt::format("The catalogue is up to date. Models: {}. Providers: {}.\n", result.models, result.providers));
  print_warnings(result.problems);
  return 0;
}

int check_models(const Home& home, const Given& given) {
  const bool as_json = given.has("--json");
  const method::CheckModels request{.names = given.all("NAME"), .all = given.has("--all")};
  Client client = Client::open(home);
  client.on_notification = [&](const rpc::Message& message) {
    if (as_json || message.method != method::ModelVerdict::name) return;
    print(printable(line_of(from_json<method::ModelVerdict>(message.body))));
  };
  const auto verdicts = client.call(request).verdicts;
  if (as_json) print_json(to_json(verdicts));
  return std::ranges::all_of(verdicts, &method::ModelVerdict::calls_tools) ? 0 : 1;
}

// Ctrl-C ends this process, and the daemon gives up a request whose client has gone.
int pull_model(const Home& home, const Given& given) {
  const std::string name = given.text("MODEL").value_or("");
  Client client = Client::open(home);
  {
    ProgressView view;
    client.on_notification = [&](const rpc::Message& message) {
      if (message.method == method::PullProgress::name) view.show(from_json<method::PullProgress>(message.body));
    };
    client.call(method::PullModel{name});
  }
  print(printable(fmt::format("{0} is ready: tenon run --model {0} PROMPT\n", name)));
  return 0;
}

int remove_model(const Home& home, const Given& given) {
  const std::string name = given.text("MODEL").value_or("");
  Client::open(home).call(method::RemoveModel{name});
  print(printable(fmt::format("Removed {}.\n", name)));
  return 0;
}

}  // namespace

Commands model_commands() {
  return {
      {"models",
       "List the models that you can use now",
       list_models,
       {{"PROVIDER", "List all of this provider's"}, {"--all", "Shorten no provider's list"}, json_flag()}},
      {"models refresh", "Download windows, prices and abilities from models.dev", refresh_models},
      {"models check",
       "Find out which answer and call tools, with one tiny paid request each",
       check_models,
       {{"NAME", "A model, or a provider for three of its models; with none, one of each provider", "", Times::many},
        {"--all", "Check every model of those providers"},
        json_flag()}},
      {"models pull",
       "Download a model to this machine",
       pull_model,
       {{"MODEL", "Such as ollama/qwen3", "", Times::required}}},
      {"models rm",
       "Delete a downloaded model",
       remove_model,
       {{"MODEL", "Such as ollama/qwen3", "", Times::required}}},
  };
}

}  // namespace tenon::cli
