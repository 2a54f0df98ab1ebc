#include "clients/cli/service.hpp"

#include <fstream>

#include <fmt/format.h>

#include "clients/cli/console.hpp"
#include "clients/cli/launch.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

constexpr std::string_view unit_mark =
    "# Written by `tenon daemon install`. To change it: systemctl --user edit tenon\n";

// Empty if there is no home.
fs::path unit_file() {
  const Environment environment = current_environment();
  fs::path config = variable(environment, "XDG_CONFIG_HOME");
  if (!config.is_absolute()) config = fs::path(variable(environment, "HOME")) / ".config";
  return config.is_absolute() ? config / "systemd/user/tenon.service" : fs::path();
}

std::string unit_word(const std::string& text) {
  if (printable(text) != text || text.find_first_of("\t\n") != npos)
    throw Error(fmt::format("systemd cannot be given {}, which is not plain text", summary(text, 200)));
  std::string word = "\"";
  for (const char c : text) word.append(c == '%' ? "%" : c == '"' || c == '\\' ? "\\" : "") += c;
  return word + '"';
}

// It is not hardened, as the user's own commands run in it. On a stop, the daemon ends those by itself.
std::string unit_text(const Home& home) {
  std::string variables;
  for (const auto& [name, value] : home.variables)
    variables += fmt::format("Environment={}\n", unit_word(fmt::format("{}={}", name, value)));
  return fmt::format(R"({}[Unit]
Description=tenon's daemon, for sessions and schedules

[Service]
Type=exec
ExecStart={} --service
{}Restart=on-failure
RestartSec=5
KillMode=mixed
OOMPolicy=continue

[Install]
WantedBy=default.target
)",
                     unit_mark, unit_word(daemon_program()), variables);
}

}  // namespace

bool is_service_installed() {
  std::error_code unknown;
  return fs::exists(unit_file(), unknown);
}

int install_service(const Home& home, const Given& given) {
  const std::string text = unit_text(home);
  if (given.has("--print")) {
    print(text);
    return 0;
  }
  const fs::path file = unit_file();
  if (file.empty()) throw Error("HOME is not set, so there is no place for the unit; --print prints it");
  if (const auto old = read_file(file, 65'536); old && !old->starts_with(unit_mark))
    throw Error(file.native() + " is not tenon's own, and was left as it is; --print prints the unit");
  fs::create_directories(file.parent_path());
  if (!(std::ofstream(file) << text << std::flush)) throw_errno("cannot write " + file.native());
  print(printable(fmt::format(R"(Wrote {}. To start it now, and whenever you log in:
  systemctl --user daemon-reload && systemctl --user enable --now tenon
To have it start at boot, and stay when you log out:
  loginctl enable-linger
)",
                              file.native())));
  return 0;
}

}  // namespace tenon::cli
