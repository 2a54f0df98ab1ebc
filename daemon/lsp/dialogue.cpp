// The part of a server that knows what is said to it and by it, and where servers differ in that.
#include <algorithm>

#include <fmt/format.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/lsp/server.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/version.hpp"

namespace tenon::lsp {
namespace {

// Positions are left as UTF-16, which every server has. No renames of files: a plan could not show them as edits.
constexpr std::string_view client_capabilities = R"({
  "workspace": {"configuration": true, "workspaceFolders": true, "symbol": {},
                "workspaceEdit": {"documentChanges": true}, "didChangeWatchedFiles": {"dynamicRegistration": true}},
  "textDocument": {"synchronization": {"didSave": true}, "publishDiagnostics": {"versionSupport": true},
                   "diagnostic": {"dynamicRegistration": true}, "hover": {"contentFormat": ["markdown", "plaintext"]},
                   "documentSymbol": {"hierarchicalDocumentSymbolSupport": true},
                   "definition": {}, "implementation": {}, "references": {}, "rename": {}},
  "window": {"workDoneProgress": true},
  "experimental": {"serverStatusNotification": true}})";

// typescript-language-server says nothing of a file that stays clean, but passes questions on.
constexpr std::string_view tsserver_request = "typescript.tsserverRequest";

json::array folders_of(const Launch& launch) {
  const fs::path& root = launch.files.root;
  return json::array(1, json::object{{"uri", uri_of(root)}, {"name", to_utf8(root.filename())}});
}

json::value section_of(const Launch& launch, std::string section) {
  const json::value all = launch.kind.settings.value_or(json::object());
  config::Keys keys;
  while (!section.empty()) {
    keys.push_back(section.substr(0, section.find('.')));
    section.erase(0, keys.back().size() + 1);
  }
  return config::value_at(Peek(all), keys).value();
}

// The files changed beneath it, or it had no time.
bool asks_to_repeat(const rpc::RpcError& error) {
  const int code = static_cast<int>(error.code);
  return code >= -32802 && code <= -32800;
}

}  // namespace

// Without a compilation database clangd takes a header for C++, and its functions then for others than those in C
// files.
std::optional<json::object> Server::first_options() const {
  if (launch.kind.options || launch.kind.name != "clangd" || !on_disk_) return launch.kind.options;
  bool has_c = false;
  for (const auto& [path, stamp] : *on_disk_) {
    if (launch.kind.serves(path) && !path.ends_with(".c") && !path.ends_with(".h")) return std::nullopt;
    has_c |= path.ends_with(".c");
  }
  if (!has_c) return std::nullopt;
  return json::object{{"fallbackFlags", json::array(1, "-xc")}};
}

void Server::initialize() {
  const std::shared_ptr<void> in_use = connection->use();
  secrets_.have_changed(launch.service.confinement.get(), workspace);
  changes_on_disk({});
  json::object params{{"processId", nullptr},  // In the sandbox it could not see the daemon.
                      {"clientInfo", json::object{{"name", "tenon"}, {"version", version()}}},
                      {"rootUri", uri_of(launch.files.root)},
                      {"workspaceFolders", folders_of(launch)},
                      {"capabilities", parse_json(client_capabilities)}};
  if (const std::optional<json::object> options = first_options()) params["initializationOptions"] = *options;
  const json::value result = connection->request("initialize", params, Clock::now() + time_to_answer, {});
  const Peek can = Peek(result)["capabilities"];

  const std::scoped_lock lock(mutex_);
  if (can["diagnosticProvider"]) reports_ = Reports::asked;
  if (std::ranges::count(can["executeCommandProvider"]["commands"].items(), json::value(tsserver_request)) > 0)
    reports_ = Reports::asked_of_tsserver;
  is_clangd_ = Peek(result)["serverInfo"]["name"].text() == "clangd";
  is_loading_ = Peek(result)["serverInfo"]["name"].text() == "rust-analyzer";  // Until then, its answers are empty.
  connection->notify("initialized", json::object());
  if (const auto& settings = launch.kind.settings)
    connection->notify("workspace/didChangeConfiguration", json::object{{"settings", *settings}});
  is_ready_ = true;
  changed_.notify_all();
}

std::optional<json::value> Server::hear(const rpc::Message& message) {
  const std::string& method = message.method;
  const Peek params(message.body);
  if (method == "workspace/workspaceFolders") return json::value(folders_of(launch));
  if (method == "workspace/configuration") {
    json::array sections;
    for (const json::value& item : params["items"].items())
      sections.push_back(section_of(launch, std::string(Peek(item)["section"].text())));
    return json::value(std::move(sections));
  }

  const std::scoped_lock lock(mutex_);
  changed_.notify_all();
  if (method == "textDocument/publishDiagnostics") {
    const auto found = documents_.find(file_of(params["uri"].text()));
    if (found == documents_.end() || reports_ == Reports::asked_of_tsserver) return std::nullopt;
    Document& document = found->second;
    // What clangd says without a version is that a file was closed.
    if ((params["version"] || is_clangd_) && params["version"].integer() != document.version) return std::nullopt;
    document.sent = problems_in(params["diagnostics"], document.text);
    document.has_sent = true;
    ++sendings_;
  } else if (method == "client/registerCapability") {
    for (const json::value& each : params["registrations"].items()) {
      if (Peek(each)["method"].text() == "textDocument/diagnostic") reports_ = Reports::asked;
    }
  } else if (method == "experimental/serverStatus") {
    is_loading_ = !params["quiescent"].is_true();
  } else if (method == "$/progress") {
    const std::string token = serialize(params["token"].value());
    if (params["value"]["kind"].text() == "end") indexing_.erase(token);
    if (lowercase(params["value"]["title"].text()).starts_with("indexing")) {
      indexing_.insert(token);
      keeps_index_ = true;
    }
  } else if (!method.starts_with("window/") && !method.starts_with("client/") && !method.ends_with("/refresh")) {
    return std::nullopt;  // Above all, workspace/applyEdit: files change only through a call.
  }
  return json::value();
}

json::value Server::request(std::string_view method, const json::value& params, const std::stop_token& stop) {
  const Clock::time_point deadline = Clock::now() + time_to_answer;
  while (true) {
    try {
      return connection->request(method, params, deadline, stop);
    } catch (const rpc::RpcError& error) {
      if (error.code == rpc::Code::unknown_method)
        throw Error(fmt::format("{} does not support {}.", launch.kind.name, method));
      if (!asks_to_repeat(error) || Clock::now() >= deadline)
        throw Error(fmt::format("{} says: {}", launch.kind.name, summary(error.what(), 600)));
    }
    std::unique_lock lock(mutex_);
    wait(lock, Clock::now() + std::chrono::milliseconds(50), stop, [] { return false; });
  }
}

// As a list of Diagnostic.
json::value Server::ask_for_problems(const fs::path& file, Reports reports, const std::stop_token& stop) {
  if (reports == Reports::asked) {
    const json::object params{{"textDocument", json::object{{"uri", uri_of(file)}}}};
    const json::value report = request("textDocument/diagnostic", params, stop);
    return Peek(report)["items"].value();
  }
  json::array all;
  for (const char* command : {"syntacticDiagnosticsSync", "semanticDiagnosticsSync"}) {
    const json::array arguments{command, json::object{{"file", uri_of(file)}}};
    const json::value answer = request("workspace/executeCommand",
                                       json::object{{"command", tsserver_request}, {"arguments", arguments}}, stop);
    for (const json::value& item : Peek(answer)["body"].items()) {
      const Peek each(item);
      const json::object start{{"line", std::max<std::int64_t>(each["start"]["line"].integer(), 1) - 1}};
      all.push_back(json::object{{"range", json::object{{"start", start}}},
                                 {"severity", each["category"].text() == "error" ? 1 : 2},
                                 {"message", each["text"].text()}});
    }
  }
  return all;
}

}  // namespace tenon::lsp
