#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"
#include "clients/cli/console.hpp"
#include "protocol/types/settings_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::size_t max_file_size = std::size_t{1} << 20;

std::optional<std::string> text_of(const Given& given, std::string_view name) {
  const auto text = given.text(name);
  if (text && !is_utf8(*text)) throw BadInput(fmt::format("{} is not valid UTF-8", name));
  return text;
}

int show(const method::SettingsText& settings) {
  if (!settings.text.empty()) print(printable(trim(settings.text)) + '\n');
  if (!settings.withheld.empty()) {
    print_error(
        printable(fmt::format("Left out, as there may be secrets in: {}\n", fmt::join(settings.withheld, ", "))));
  }
  return 0;
}

int get(const Home& home, const Given& given) {
  auto setting = Client::open(home).call(
      method::GetSetting{to_utf8(fs::current_path()), text_of(given, "KEY"), text_of(given, "--profile")});
  if (const json::value value = parse_json(setting.text); value.is_string() && !given.has("--json"))
    setting.text = Peek(value).text();
  return show(setting);
}

int set(const Home& home, const Given& given) {
  method::SetSetting setting{text_of(given, "KEY").value_or(""), text_of(given, "VALUE"), text_of(given, "--profile")};
  if (given.has("--project")) setting.project = to_utf8(fs::current_path());
  Client::open(home).call(setting);
  return 0;
}

int export_all(const Home& home, const Given& /*given*/) {
  return show(Client::open(home).call(method::ExportSettings{}));
}

int import_all(const Home& home, const Given& given) {
  const std::string file = given.text("FILE").value_or("");
  const auto text =
      file == "-" ? read_all(STDIN_FILENO, "standard input", max_file_size) : read_file(file, max_file_size);
  if (!text) throw BadInput("there is no file " + file);
  require_utf8(*text);
  const method::SettingsText changed = Client::open(home).call(method::ImportSettings{*text});
  if (changed.text.empty()) print_error("Nothing changed.\n");
  return show(changed);
}

int path(const Home& home, const Given& given) {
  print((given.has("--project") ? fs::current_path() / ".tenon/config.json" : home.config_file()).native() + '\n');
  return 0;
}

int schema(const Home& home, const Given& /*given*/) { return show(Client::open(home).call(method::SettingsSchema{})); }

}  // namespace

Commands settings_commands() {
  const Parameter key{"KEY", "Such as mode or limits.cost", "", Times::required};
  const Parameter project{"--project", "In this project's .tenon/config.json, not in your own file"};
  const Parameter profile{"--profile", "In this profile", "NAME"};
  return {
      {"config", "Show and change settings", get},
      {"config get",
       "Show a setting as it holds in this folder, or all of them",
       get,
       {{key.name, key.help}, profile, json_flag()}},
      {"config set",
       "Change a setting, keeping the file's comments",
       set,
       {key, {"VALUE", "Text or JSON", "", Times::required}, project, profile}},
      {"config unset", "Remove a setting", set, {key, project, profile}},
      {"config export", "Print your settings, without keys", export_all},
      {"config import",
       "Lay settings over your own",
       import_all,
       {{"FILE", "From `tenon config export`; - is standard input", "", Times::required}}},
      {"config path", "Print where the settings are", path, {{"--project", "This project's"}}},
      {"config schema", "Print a JSON Schema of the settings, for editors", schema},
  };
}

}  // namespace tenon::cli
