// A tool is a described struct of its arguments, with what it needs beside them:
//
//   struct Read {
//     static constexpr std::string_view name = "read", description = "...";
//     Arg<std::string, "..."> path;
//     Intent intent() const;                          // No I/O.
//     ToolResult run(Context&) const;                 // On a worker thread, where it may block.
//     std::vector<FileDiff> preview(Context&) const;  // If it edits: what run would change.
//   };
//
// An Error that it throws goes to the model as a failed result.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>

#include "protocol/types/conversation.hpp"
#include "protocol/types/schema.hpp"

namespace tenon::tools {

struct Confinement;
class Runner;
class Workspace;

// What a call would do, for policy and for display. Calls that read or search may run side by side.
struct Intent {
  ToolKind kind = ToolKind::other;
  std::string title;               // One short line, such as "Read src/a.c".
  std::vector<std::string> paths;  // What it reads, changes or runs in, as the model wrote them.
  std::optional<std::string> command;
  bool leaves_sandbox = false;        // The command asks to run unconfined.
  std::optional<int> job;             // The running command that it types into.
  std::optional<std::string> domain;  // The host that it reaches.
};

// What a tool needs from its session. The daemon implements it; any thread may call it.
class Host {
 public:
  virtual ~Host() = default;

  // Shows printable text to the user while the call runs. Send little: a few KB, some times a second.
  virtual void show_output(std::string text) = 0;

  // Blocks until the user answers. Nothing if they decline or nobody can answer. Throws Cancelled.
  virtual std::optional<std::string> ask(const std::string& question, const std::vector<std::string>& choices) = 0;

  // False for a file that a search must pass over. Its links are resolved.
  virtual bool may_read(const std::filesystem::path& /*file*/) const { return true; }
  // The same text for as long as may_read gives the same answers.
  virtual std::string reading_rules() const { return ""; }
  // For a call that names a folder and changes files below it: false for one that is held back more than that folder.
  virtual bool may_change(const std::filesystem::path& /*file*/) const { return true; }
  // For a call that edits: the keys that the model is never shown.
  virtual std::vector<std::string> hidden_keys() const { return {}; }
};

struct Context {
  Workspace& workspace;
  Runner& runner;
  Host& host;
  std::stop_token stop;
  std::size_t output_limit = 50'000;               // About the most bytes of text that a result may hold.
  std::shared_ptr<const Confinement> confinement;  // For a command that must run in the sandbox.
  // What the project's formatter makes of a file's text, if it has one. May be empty. Throws Error if that fails.
  std::function<std::optional<std::string>(const std::filesystem::path& file, const std::string& text)> format;
};

// A call whose arguments are valid.
struct Call {
  Intent intent;
  std::function<ToolResult(Context&)> run;
  std::function<std::vector<FileDiff>(Context&)> preview;  // May be empty.
  std::string_view tool;                                   // Its real name, whatever the model called it.
};

struct Tool {
  std::string_view name;
  std::string_view description;
  json::value schema;
  Call (*bind)(const json::value& arguments);  // Throws BadInput.
};

template <class Args>
Tool make_tool() {
  return {Args::name, Args::description, schema_of<Args>(), [](const json::value& arguments) {
            const auto args = std::make_shared<const Args>(from_json<Args>(arguments));
            Call call{args->intent(), [args](Context& context) { return args->run(context); }};
            call.tool = Args::name;
            if constexpr (requires { &Args::preview; }) {
              call.preview = [args](Context& context) { return args->preview(context); };
            }
            return call;
          }};
}

}  // namespace tenon::tools
