#include "daemon/server/folders.hpp"

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::server {

fs::path real_folder(const std::string& cwd) {
  if (!fs::path(cwd).is_absolute()) throw BadInput("cwd must be an absolute path");
  std::error_code error;
  const fs::path real = fs::weakly_canonical(cwd, error);
  return error ? fs::path(cwd) : real;
}

fs::path existing_folder(const std::string& cwd) {
  fs::path real = real_folder(cwd);
  if (std::error_code error; !fs::is_directory(real, error)) throw BadInput(cwd + " is not a folder");
  if (!is_utf8(real.native())) throw BadInput("the folder's name is not valid UTF-8");
  return real;
}

config::Config config_or_defaults(const Home& home, const fs::path& cwd, const Environment& environment,
                                  const std::string& profile) {
  try {
    return config::load(home, cwd, profile, environment);
  } catch (const Error&) {
    return {};
  }
}

}  // namespace tenon::server
