#include "clients/cli/session_flags.hpp"

#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "clients/cli/permissions.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {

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

bool names_media(const fs::path& path) {
  const std::string ending = lowercase(path.extension().string());
  return std::ranges::count(std::array{".png", ".jpg", ".jpeg", ".gif", ".webp", ".pdf"}, ending) > 0;
}

json::value attachment_block(std::string_view uri, std::string_view bytes) {
  const bool is_text =
      !names_media(uri) && is_utf8(bytes) && bytes.find('\0') == std::string_view::npos && !bytes.starts_with("%PDF");
  json::object resource{{"uri", uri}};
  resource[is_text ? "text" : "blob"] = is_text ? std::string(without_bom(bytes)) : to_base64(bytes);
  return json::object{{"type", "resource"}, {"resource", std::move(resource)}};
}

method::NewSession::Settings settings_of(const Given& given) {
  if (given.has("--resume") && given.has("--continue")) throw BadInput("--continue excludes --resume");
  method::NewSession::Settings settings = permission_settings(given);
  for (const std::string name : {"model", "mode", "effort", "agent"}) {
    if (const auto value = given.text("--" + name)) settings[name] = *value;
  }
  if (given.has("--worktree")) {
    if (given.has("--resume") || given.has("--continue")) throw BadInput("--worktree starts a new session");
    settings["worktree"] = "new";
  }
  return settings;
}

std::vector<Parameter> with_session_parameters(std::vector<Parameter> others) {
  others.insert(
      others.end(),
      {{"--model", "The model, such as anthropic/claude-sonnet-5-6", "PROVIDER/ID"},
       {"--mode", "What runs unasked: ask (the default), accept-edits, auto, plan, dont-ask or bypass", "MODE"},
       {"--effort", "How hard the model thinks: none, minimal, low, medium, high, xhigh or max", "LEVEL"},
       {"--agent", "Who works: code (the default), ask, design, plan, review, or one of `tenon skills`", "NAME"},
       {"--attach", "An image, PDF or text file to send with the prompt", "FILE", Times::many},
       {"--worktree", "Work in a copy of the project, until /worktree merge"},
       {"--resume", "Go on with a session", "SESSION"},
       {"--continue,-c", "Go on with this folder's last session"}});
  return with_permission_parameters(std::move(others));
}

std::vector<Parameter> with_unattended_parameters(std::vector<Parameter> others) {
  for (Parameter& parameter : with_session_parameters({})) {
    const std::string& name = parameter.name;
    if (name == "--worktree") parameter.help = "Give each session a copy of the project";
    if (name != "--attach" && name != "--resume" && name != "--continue,-c") others.push_back(std::move(parameter));
  }
  return others;
}

}  // namespace tenon::cli
