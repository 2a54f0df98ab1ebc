#include "protocol/types/home.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"

namespace tenon {

Home::Home(const Environment& environment) {
  if (const std::string root = variable(environment, "TENON_HOME"); !root.empty()) {
    config = data = fs::absolute(root);
    logs = data / "logs";
    variables["TENON_HOME"] = data;
    return;
  }
  const auto folder = [&](const std::string& name, std::string_view below_home) {
    fs::path base = variable(environment, name);
    if (!base.is_absolute()) base = fs::path(variable(environment, "HOME")) / below_home;
    if (!base.is_absolute()) throw Error("HOME is not set. Set it or TENON_HOME, so that tenon can find its files.");
    variables[name] = base;
    return base / "tenon";
  };
  config = folder("XDG_CONFIG_HOME", ".config");
  data = folder("XDG_DATA_HOME", ".local/share");
  logs = folder("XDG_STATE_HOME", ".local/state");
}

void make_private_folder(const fs::path& folder) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) throw Error("cannot make the folder " + folder.string() + ": " + error.message());
  struct stat status{};
  if (::stat(folder.c_str(), &status) != 0) throw_errno("cannot use " + folder.string());
  if (status.st_uid != ::geteuid()) throw Error(folder.string() + " belongs to another user");
  if ((status.st_mode & 077) != 0 && ::chmod(folder.c_str(), 0700) != 0) {
    throw_errno("cannot make " + folder.string() + " private");
  }
}

}  // namespace tenon
