#include "daemon/config/schema.hpp"

#include "daemon/config/config.hpp"
#include "daemon/policy/modes.hpp"
#include "protocol/types/schema.hpp"

namespace tenon::config {
namespace {

// A * stands for a name of the user's choosing.
constexpr std::pair<std::string_view, std::string_view> descriptions[] = {
    {"model", "The model for new sessions, as provider/id"},
    {"mode", "What runs unasked in new sessions; ask unless you say"},
    {"encoding", "Of files that are not Unicode, where no .editorconfig names one"},
    {"effort", "How hard the model thinks in new sessions"},
    {"retries", "Further tries after a provider's passing fault"},
    {"failover", "Models to turn to, in order, when the session's cannot answer"},
    {"limits", "A turn that reaches one pauses until you let it go on"},
    {"limits.cost", "US dollars in one turn; 0 is no limit"},
    {"limits.calls", "Model calls in one turn; 0 is no limit"},
    {"local", "Models that tenon runs on this machine"},
    {"local.program", "The path of llama-server"},
    {"local.arguments", "Further arguments for it"},
    {"local.context", "The window, in tokens"},
    {"local.idle_seconds", "After which an unused model is unloaded"},
    {"browser", "The browser in which the agent opens pages"},
    {"browser.program", "The path or name of Chromium or Chrome"},
    {"browser.arguments", "Further arguments for it"},
    {"browser.visible", "Whether the agent's pages are shown in a window"},
    {"browser.idle_seconds", "After which a session's unused pages are closed, and the browser with the last"},
    {"embeddings", "Search by meaning"},
    {"embeddings.model", "The embedding model that gets the project's code, as provider/id; without one, words rank"},
    {"embeddings.dimensions", "The length of its vectors, for a model that can shorten them"},
    {"embeddings.query_prefix", "What it wants before a question, where tenon does not know the model"},
    {"embeddings.text_prefix", "What it wants before a piece of code"},
    {"embeddings.wait_seconds", "The longest that a search waits for new code to be embedded"},
    {"providers", "Providers of your own, and changes to the built-in ones, by name"},
    {"providers.*.format", "The wire format that it speaks"},
    {"providers.*.url", "Its base address"},
    {"providers.*.key", "Its key. `tenon auth login` keeps one out of this file"},
    {"providers.*.key_command", "A command that prints its key"},
    {"providers.*.headers", "Added to every request"},
    {"providers.*.body", "Added to the body of every request"},
    {"providers.*.idle_timeout", "Seconds of silence after which a request has failed"},
    {"providers.*.cache", "How long the provider keeps the prompt"},
    {"providers.*.tools", "How tools are put to its models"},
    {"providers.*.recover_calls", "Whether calls that a model writes as text are run"},
    {"providers.*.models", "Facts about its models, by id, in place of the catalogue's"},
    {"providers.*.models.*.context", "The window, in tokens"},
    {"providers.*.models.*.max_output", "The longest reply, in tokens"},
    {"providers.*.models.*.prices", "In US dollars for a million tokens"},
    {"providers.*.models.*.prices.input", "Of the prompt"},
    {"providers.*.models.*.prices.output", "Of the reply"},
    {"providers.*.models.*.prices.cache_read", "Of what is read from the cache; by default as input"},
    {"providers.*.models.*.prices.cache_write", "Of what is written to the cache; by default as input"},
    {"providers.*.models.*.prices.long_prompt", "Other prices for the whole request, once its prompt is long"},
    {"providers.*.models.*.prices.long_prompt.above", "The tokens past which a prompt is long"},
    {"providers.*.models.*.prices.long_prompt.input", "Of such a prompt"},
    {"providers.*.models.*.prices.long_prompt.output", "Of the reply to it"},
    {"providers.*.models.*.abilities", "What it can take and do"},
    {"providers.*.models.*.abilities.images", "Whether it takes images"},
    {"providers.*.models.*.abilities.pdfs", "Whether it takes PDFs"},
    {"providers.*.models.*.abilities.reasoning", "Whether it thinks before it answers"},
    {"providers.*.models.*.effort", "How hard it thinks, where the session does not say"},
    {"providers.*.models.*.tools", "How tools are put to it"},
    {"providers.*.models.*.recover_calls", "Whether calls that it writes as text are run"},
    {"providers.*.models.*.body", "Added to the body of its requests"},
    {"web_search", "Searching the web"},
    {"web_search.engine", "searxng, brave, tavily, perplexity or provider; by default the first that is set up"},
    {"web_search.url", "The engine's base address"},
    {"web_search.key", "The engine's key"},
    {"web_search.model", "For the engine provider: the model that searches, if not the session's"},
    {"permissions", "Rules such as Bash(npm test *), Read(.env*) and WebFetch(domain:example.com)"},
    {"permissions.allow", "Calls that run unasked"},
    {"permissions.ask", "Calls that ask in every mode"},
    {"permissions.deny", "Calls that are refused in every mode"},
    {"permissions.folders", "Further folders that count as part of the project"},
    {"sandbox", "What confined commands may do"},
    {"sandbox.enabled", "Without it, commands ask"},
    {"sandbox.network", "Whether they reach the network"},
    {"sandbox.writable", "Files and folders that they may change, beside the project"},
    {"sandbox.hidden", "Files and folders that they cannot see, beside the usual ones"},
    {"sandbox.variables", "Variables that they get, though they look secret"},
    {"container", "A Docker or Podman container in which the agent's commands run"},
    {"container.image", "Its image; without one, they run on this machine"},
    {"container.program", "podman or docker, or a path; by default the first that is installed"},
    {"container.arguments", "Further arguments for its `run`, such as mounts and ports"},
    {"deep", "Several attempts at a hard task, of which the best is applied"},
    {"deep.mode", "Whether every message gets them (on), one that looks hard (auto), or only /deep TASK (off)"},
    {"deep.attempts", "How many are made side by side, up to 8"},
    {"deep.rounds", "How often the best are told what failed, and try again"},
    {"deep.checks", "The commands that score them, in place of those that tenon finds"},
    {"deep.models", "The models that the attempts take in turn"},
    {"deep.judge", "The model that chooses between equals"},
    {"checks", "The commands that check and test the project, in place of those that tenon finds"},
    {"image_model", "The model that generates images and removes backgrounds, as provider/id"},
    {"gateway", "Ways in for chat bots, webhooks and OpenAI clients; `tenon gateway add` sets one up"},
    {"gateway.port", "The port on 127.0.0.1 for those that take requests; 0 for any"},
    {"gateway.hosts", "The names under which a proxy or tunnel passes requests on"},
    {"gateway.channels", "The ways in, by name"},
    {"gateway.channels.*.kind", "telegram, slack, discord, matrix, whatsapp, webhook or openai; by default its name"},
    {"gateway.channels.*.folder", "Where its sessions work"},
    {"gateway.channels.*.senders", "The ids of the people whom a bot hears"},
    {"gateway.channels.*.mode", "What runs unasked in its sessions; ask unless you say"},
    {"gateway.channels.*.model", "The model of its new sessions, as provider/id"},
    {"gateway.channels.*.allow", "Calls that run unasked in its sessions"},
    {"gateway.channels.*.deny", "Calls that are refused in its sessions"},
    {"gateway.channels.*.url", "A Matrix homeserver, or another base address for a platform's API"},
    {"gateway.channels.*.prompt", "What a webhook asks for; the request's body is attached to it"},
    {"gateway.channels.*.session_at", "A JSON pointer to the value in a webhook's body that names its session"},
    {"lsp", "Language servers"},
    {"lsp.enabled", "Whether any is started"},
    {"lsp.after_edits", "Whether the model is told of the errors that an edit brings"},
    {"lsp.sandbox", "Whether servers and formatters run in the sandbox, where there is one"},
    {"lsp.wait_ms", "The longest that an edit waits for its errors; later ones follow as a note"},
    {"lsp.idle_seconds", "After which an unused server is stopped; 0 is never"},
    {"lsp.servers", "Servers of your own, and changes to the built-in ones, by name"},
    {"lsp.servers.*.command", "The program and its arguments. It speaks on standard input and output"},
    {"lsp.servers.*.extensions", "Of the files that it serves, such as .lua, or whole names"},
    {"lsp.servers.*.language", "Its id for their language, where that is not the extension"},
    {"lsp.servers.*.env", "Variables that it gets, by name"},
    {"lsp.servers.*.options", "Its initializationOptions"},
    {"lsp.servers.*.settings", "What it is answered when it asks for its configuration"},
    {"lsp.servers.*.disabled", "Whether it is left out"},
    {"format", "Whether edited files go through the formatter that the project is set up for"},
    {"formatters", "Formatters that edited files go through, by name"},
    {"formatters.*.command", "The program and its arguments, in which {file} is the path. It filters standard input"},
    {"formatters.*.extensions", "Of the files that it formats, such as .lua, or whole names"},
    {"undo", "Checkpoints of the project's files"},
    {"undo.enabled", "Whether changes can be taken back"},
    {"undo.exclude", "Paths that undo does not cover, as in a .gitignore file"},
    {"undo.max_mb", "The most that undo stores, in MB"},
    {"undo.max_file_mb", "The largest file that it covers, in MB"},
    {"undo.wait_ms", "The longest that a command waits for the project's files to be saved"},
    {"env", "Variables that commands and hooks get, by name"},
    {"mcpServers.*.type", "stdio, http or sse. Without it, that follows from the command or url"},
    {"mcpServers.*.command", "The program to start"},
    {"mcpServers.*.args", "Its arguments"},
    {"mcpServers.*.env", "Variables that it gets, by name"},
    {"mcpServers.*.url", "The address of a remote server"},
    {"mcpServers.*.headers", "Added to every request"},
    {"mcpServers.*.oauth", "How to sign in, where the server does not say"},
    {"mcpServers.*.timeout", "Milliseconds that a call may take"},
    {"mcpServers.*.idleSeconds", "After which an unused server is stopped"},
    {"mcpServers.*.disabled", "Whether it is left out"},
    {"compact_at", "The percentage of the window at which a session is compacted; 0 is never"},
    {"notifications", "On the desktop, when a session that nobody watches needs you or ends"},
    {"idle_seconds", "After which a daemon with nothing to do exits; 0 is never"},
    {"keep_sessions_days", "After which `tenon gc` deletes an untouched session; 0 is never"},
    {"profile", "The profile to use where neither --profile nor TENON_PROFILE names one"},
    {"profiles", "Sets of settings, by name, that are laid over the others"},
};

// Unlike a tool's arguments, settings may all be left out, and have defaults.
template <class T>
json::object schema_at(const std::string& path) {
  if constexpr (is_a<T, std::optional>) {
    return schema_at<typename T::value_type>(path);
  } else if constexpr (std::is_same_v<T, json::object>) {
    return json::object({{"type", "object"}});
  } else if constexpr (is_a<T, std::map>) {
    return {{"type", "object"}, {"additionalProperties", schema_at<typename T::mapped_type>(path + "*.")}};
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    const T defaults{};
    json::object properties;
    for_each_member<T>([&](auto member) {
      using Member = std::remove_cvref_t<decltype(defaults.*member.pointer)>;
      json::object schema = schema_at<Member>(path + member.name + '.');
      for (const auto& [key, text] : descriptions) {
        if (key == path + member.name) schema["description"] = text;
      }
      if constexpr (std::is_arithmetic_v<Member>) schema["default"] = defaults.*member.pointer;
      properties[member.name] = std::move(schema);
    });
    return {{"type", "object"}, {"properties", std::move(properties)}, {"additionalProperties", false}};
  } else {
    return schema_of<T>();
  }
}

}  // namespace

json::object settings_schema() {
  json::object schema{{"$schema", "http://json-schema.org/draft-07/schema#"}, {"title", "tenon's settings"}};
  const json::object settings = schema_at<Config>("");
  schema.insert(settings.begin(), settings.end());
  json::object& properties = schema["properties"].as_object();
  properties["$schema"] = {{"type", "string"}, {"description", "Where your editor finds this schema"}};
  properties["mcpServers"] = schema_at<std::map<std::string, McpServer>>("mcpServers.");
  properties["mcpServers"].as_object()["description"] = "MCP servers, by name, as in .mcp.json";
  properties["hooks"] = {{"type", "object"},
                         {"description", "Commands to run at events, as in Claude Code's settings"}};
  properties["disableAllHooks"] = {{"type", "boolean"}, {"description", "Whether no hook runs"}};
  properties["profiles"].as_object()["additionalProperties"].emplace_object()["$ref"] = "#";
  json::array& modes = properties["mode"].as_object()["enum"].emplace_array();
  for (const policy::Mode& mode : policy::modes()) modes.emplace_back(mode.name);
  return schema;
}

}  // namespace tenon::config
