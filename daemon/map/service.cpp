#include "daemon/map/service.hpp"

#include <fmt/format.h>

#include "daemon/agent/commands.hpp"
#include "daemon/map/search.hpp"
#include "daemon/models/models.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::map {
namespace {

constexpr std::int64_t usual_tokens = 1'500;
constexpr std::int64_t usual_files = 6;
constexpr std::int64_t most_files = 30;

const Home* installed_home = nullptr;
models::Models* installed_models = nullptr;

// What a session may see and send, under its settings as they are now. It is made and used on a worker.
class Asker {
 public:
  Asker(session::Session& session, const tools::Workspace& workspace, std::shared_ptr<const session::Origin> origin,
        std::stop_token stop)
      : view{*installed_home, workspace, [this](const fs::path& file) { return !policy_.hides(file); },
             std::move(stop)} {
    policy::SessionSettings settings = session::on_loop([&] {
      if (!origin) origin = session.origin;
      account_.secrets = session.secrets;
      return policy::SessionSettings(session::rights_of(session));
    });
    account_.project = workspace.options().root;
    if (origin) account_.environment = origin->environment;
    account_.config = config::load(view.home, account_.project, settings.profile, account_.environment);
    if (!account_.config.doubt.empty()) throw Error("No code is read while " + account_.config.doubt);
    account_.secrets.add(
        session::on_loop([&] { return installed_models->keys().known(account_.config, account_.environment); }));
    // These read files that nobody has named, so no mode or allow rule opens a secret to them.
    settings.mode = "ask";
    policy_ = policy::make_policy(account_.config, settings, view.home, account_.project, account_.environment);
    policy_.allow = policy::Rules(false);
  }
  Asker(const Asker&) = delete;
  Asker& operator=(const Asker&) = delete;

  void narrow_to(const std::optional<std::string>& path) {
    const fs::path folder = view.workspace.resolve(path.value_or("").empty() ? "." : path.value_or(""));
    if (!is_inside(folder, account_.project))
      throw BadInput("Only the project is covered. Use grep or glob elsewhere.");
    if (std::error_code ignored; !fs::is_directory(folder, ignored)) {
      throw BadInput(fmt::format("{} is no folder. For one file's outline, use read.", view.workspace.display(folder)));
    }
    if (folder != account_.project) view.folder = folder.lexically_relative(account_.project) / "";
  }

  const session::Secrets& secrets() const { return account_.secrets; }

  Searcher searcher() const {
    return {view, secrets(),
            Embedder::is_chosen(account_.config) ? std::make_shared<Embedder>(*installed_models, account_) : nullptr};
  }

  View view;

 private:
  Embedder::Account account_;
  policy::Policy policy_;
};

tools::Intent looking(std::string title, const std::optional<std::string>& path) {
  return {ToolKind::search, std::move(title), {path.value_or("").empty() ? "." : path.value_or("")}};
}

struct RepoMap {
  static constexpr std::string_view name = "repo_map";
  static constexpr std::string_view description =
      "Map the repository: its main classes, functions and imports by file, with line numbers, ranked by references "
      "and by your task. Use it first in unfamiliar code, for an overview of the structure.";

  Arg<std::optional<std::string>, "What you are working on, with any symbol and file names"> task;
  Arg<std::optional<std::string>, "Only this folder"> path;
  Arg<std::optional<std::int64_t>, "The size of the map; 1500 by default"> tokens;

  tools::Intent intent() const {
    const std::string words = summary(task->value_or(""), 80);
    return looking(words.empty() ? "Map the project" : "Map the project for " + words, *path);
  }

  ToolResult run(tools::Context& context) const {
    Asker asker(agent::CallHost::of(context).session, context.workspace, nullptr, context.stop);
    asker.narrow_to(*path);
    const std::size_t wanted = std::max<std::int64_t>(tokens->value_or(usual_tokens), 0);
    return ToolResult::ok(
        repository_map(asker.view, task->value_or(""), std::min(wanted, context.output_limit / bytes_per_token)));
  }
};
BOOST_DESCRIBE_STRUCT(RepoMap, (), (task, path, tokens))

struct CodeSearch {
  static constexpr std::string_view name = "code_search";
  static constexpr std::string_view description =
      "Find code and docs by meaning (semantic search), when you do not know the names. For exact text use grep.";

  Arg<std::string, "A question or description, such as: where are failed uploads retried"> query;
  Arg<std::optional<std::string>, "Only this folder"> path;
  Arg<std::optional<std::int64_t>, "How many files; 6 by default"> limit;

  tools::Intent intent() const { return looking("Search the code for " + summary(*query, 80), *path); }

  ToolResult run(tools::Context& context) const {
    Asker asker(agent::CallHost::of(context).session, context.workspace, nullptr, context.stop);
    asker.narrow_to(*path);
    Searcher searcher = asker.searcher();
    searcher.show_progress = [&](std::string text) { context.host.show_output(std::move(text)); };
    const std::size_t files = std::clamp<std::int64_t>(limit->value_or(usual_files), 1, most_files);
    return ToolResult::ok(searcher.search(*query, files, context.output_limit));
  }
};
BOOST_DESCRIBE_STRUCT(CodeSearch, (), (query, path, limit))

using Answering = std::string (*)(const Asker&, const std::string& argument);

// The session's workspace is set up only by a turn, so a command has one of its own.
net::Task<std::string> answer_on_worker(Answering answering, agent::Invocation call) {
  tools::Workspace::Options options = call.session->workspace().options();
  options.home = variable(call.origin->environment, "HOME");
  options.config_home = variable(call.origin->environment, "XDG_CONFIG_HOME");
  const tools::Workspace workspace(std::move(options));
  std::ignore = workspace.index();
  std::ignore = call.session->workspace().index();  // The same one, which the session keeps with all that is read.
  co_return co_await net::offload([&] {
    const Asker asker(*call.session, workspace, call.origin, call.stop);
    return asker.secrets().hidden(answering(asker, call.argument));
  });
}

std::string show_map(const Asker& asker, const std::string& task) {
  return fenced(trim(repository_map(asker.view, task, usual_tokens)));
}

std::string show_places(const Asker& asker, const std::string& question) {
  if (question.empty()) throw BadInput("expected a question after /where");
  return fenced(trim(asker.searcher().search(question, usual_files, 20'000)));
}

std::string manage_index(const Asker& asker, const std::string& argument) {
  const std::string verb = lowercase(argument);
  if (verb.empty()) return std::string(trim(asker.searcher().prepare()));
  if (verb != "stop" && verb != "clear") throw BadInput("expected stop, clear or nothing after /index");
  stop_embedding(asker.view.home, asker.view.workspace.options().root, verb == "clear");
  return verb == "clear" ? "This project's embeddings are deleted." : "Nothing is embedded until the next search.";
}

}  // namespace

void install(const Home& home, models::Models& models) {
  installed_home = &home;
  installed_models = &models;
  tools::add_tool(tools::make_tool<RepoMap>(), "map repositorymap", tools::Placing::shelf);
  tools::add_tool(tools::make_tool<CodeSearch>(), "codebasesearch semanticsearch searchcode", tools::Placing::shelf);
  const auto add = [](std::string name, std::string description, std::string hint, Answering answering) {
    agent::add_command({std::move(name), std::move(description), std::move(hint),
                        [answering](agent::Invocation call) { return answer_on_worker(answering, std::move(call)); }});
  };
  add("map", "Show the project's main definitions, or those that fit a task", "[TASK]", show_map);
  add("where", "Find code by meaning", "QUESTION", show_places);
  add("index", "Prepare search by meaning, and show how far it is", "[stop | clear]", manage_index);
}

std::string check_search(const fs::path& project, const config::Config& config, const Environment& environment) {
  std::optional<Embedder> embedder;
  if (Embedder::is_chosen(config)) embedder.emplace(*installed_models, Embedder::Account{config, environment, project});
  return readiness(*installed_home, project, embedder ? &*embedder : nullptr);
}

std::string map_for(session::Session& session, std::string_view task, std::size_t tokens, std::stop_token stop) {
  return repository_map(Asker(session, session.workspace(), nullptr, std::move(stop)).view, task, tokens);
}

}  // namespace tenon::map
