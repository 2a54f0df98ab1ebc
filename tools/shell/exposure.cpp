#include "tools/shell/exposure.hpp"

#include <algorithm>
#include <array>

#include <fcntl.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::tools {
namespace {

constexpr std::string_view in_home =
    ".ssh .gnupg .aws .azure .kube .docker/config.json .netrc .git-credentials .git-credential-cache .npmrc "
    ".yarnrc.yml "
    ".pypirc .pgpass .my.cnf .env .envrc .vault-token .terraformrc .terraform.d/credentials.tfrc.json .password-store "
    ".pki .oci .boto .s3cfg .gem/credentials .bundle/config .m2/settings.xml .m2/settings-security.xml "
    ".gradle/gradle.properties .cargo/credentials .cargo/credentials.toml .composer/auth.json .nuget/NuGet "
    ".cache/huggingface/token .cache/huggingface/stored_tokens .cache/git/credential .huggingface .Xauthority "
    ".claude/.credentials.json .claude.json .codex/auth.json .gemini/oauth_creds.json .pi/agent/auth.json "
    ".local/share/opencode/auth.json .local/share/keyrings .local/share/kwalletd .local/share/uv/credentials "
    ".local/share/fish/fish_history .mozilla .thunderbird .bash_history .zsh_history .python_history .psql_history "
    ".mysql_history .node_repl_history";
constexpr std::string_view profiles =
    ".bashrc .bash_profile .profile .zshrc .zshenv .zprofile .config/fish/config.fish .config/fish/fish_variables";
constexpr std::string_view in_config =
    "gh hub glab-cli gcloud doctl op rclone sops github-copilot git/credentials containers/auth.json "
    "pypoetry/auth.toml "
    "composer/auth.json helm/repositories.yaml google-chrome chromium "
    "BraveSoftware microsoft-edge mozilla Code/User/globalStorage";
constexpr std::string_view in_system =
    "/etc/shadow /etc/shadow- /etc/gshadow /etc/gshadow- /etc/ssh /etc/ssl/private /etc/krb5.keytab";

// The pieces that are not empty.
template <class Visit>
void for_each_piece(std::string_view text, char separator, const Visit& visit) {
  for (std::size_t at = 0, end = 0; at < text.size(); at = end + 1) {
    end = std::min(text.find(separator, at), text.size());
    if (end > at) visit(text.substr(at, end - at));
  }
}

void add_each(std::vector<fs::path>& paths, const fs::path& base, std::string_view names) {
  if (base.is_absolute()) for_each_piece(names, ' ', [&](std::string_view name) { paths.push_back(base / name); });
}

// Empty if it cannot be.
fs::path resolved(const fs::path& base, const fs::path& home, std::string_view path) {
  try {
    return Workspace({base, home}).resolve(path);
  } catch (const Error&) {
    return {};
  }
}

// Empty if it cannot be read.
std::string small_file(const fs::path& path) {
  try {
    return read_file(path, 1 << 20).value_or("");
  } catch (const Error&) {
    return "";
  }
}

}  // namespace

std::vector<fs::path> credential_paths(const Environment& environment) {
  std::vector<fs::path> paths;
  const fs::path home = variable(environment, "HOME");
  add_each(paths, "/", in_system);
  add_each(paths, home, in_home);
  add_each(paths, home / ".config", in_config);
  add_each(paths, variable(environment, "XDG_CONFIG_HOME"), in_config);
  add_each(paths, variable(environment, "CARGO_HOME"), "credentials credentials.toml");
  add_each(paths, variable(environment, "DOCKER_CONFIG"), "config.json");
  for (const char* name : {"GNUPGHOME", "KUBECONFIG", "AWS_SHARED_CREDENTIALS_FILE", "GOOGLE_APPLICATION_CREDENTIALS",
                           "GH_CONFIG_DIR", "CLOUDSDK_CONFIG", "NETRC", "PGPASSFILE", "XAUTHORITY"}) {
    for_each_piece(variable(environment, name), ':', [&](std::string_view path) {
      if (path.starts_with('/') && !path.starts_with("/dev/")) paths.emplace_back(path);
    });
  }
  return paths;
}

std::vector<fs::path> shell_profiles(const Environment& environment) {
  std::vector<fs::path> paths;
  add_each(paths, variable(environment, "HOME"), profiles);
  return paths;
}

bool is_secret_variable(std::string_view name, std::string_view value) {
  const std::string plain = '_' + lowercase(name) + '_';
  const auto holds = [&](std::string_view part) { return plain.find(part) != std::string::npos; };
  constexpr auto signs = std::to_array<std::string_view>(
      {"token_",       "secret",       "password",   "passwd",    "passphrase",   "credential",    "_pass_",
       "_pat_",        "_auth_",       "apikey",     "_api_key_", "_access_key_", "_private_key_", "_cookie_",
       "_dsn_",        "_webhook_",    "_sock_",     "_dbus_",    "_display_",    "_docker_host_", "_xdg_runtime_dir_",
       "_op_session_", "_bw_session_", "_mysql_pwd_"});
  if (std::ranges::any_of(signs, holds) || plain.ends_with("_key_")) return true;

  const std::size_t scheme = value.find("://");
  if (scheme == std::string_view::npos) return false;
  const std::string_view authority = value.substr(scheme + 3, value.find('/', scheme + 3) - scheme - 3);
  return authority.find('@') != std::string_view::npos;
}

std::vector<fs::path> bound_sockets() {
  const Fd table(::open("/proc/net/unix", O_RDONLY | O_CLOEXEC));
  std::vector<std::string_view> names;
  const std::string text = read_all(table.get(), "the list of sockets", 256 << 20);
  for_each_piece(std::string_view(text).substr(text.find('\n') + 1), '\n', [&](std::string_view line) {
    constexpr int columns = 7;  // Before the name.
    std::size_t at = 0;
    for (int column = 0; column < columns; ++column) at = line.find(' ', line.find_first_not_of(' ', at));
    if (at < line.size() - 1 && line[at + 1] != '@') names.push_back(line.substr(at + 1));
  });
  std::ranges::sort(names);
  return {names.begin(), std::unique(names.begin(), names.end())};
}

fs::path work_tree_of(fs::path folder) {
  for (std::error_code error; !fs::exists(folder / ".git", error); folder = folder.parent_path()) {
    if (!folder.has_relative_path()) return {};
  }
  return folder;
}

fs::path git_folder(const fs::path& git) {
  if (std::error_code error; fs::is_directory(git, error)) return git;
  constexpr std::string_view key = "gitdir:";
  const std::string pointer = small_file(git);
  return pointer.starts_with(key) ? resolved(git.parent_path(), {}, trim(std::string_view(pointer).substr(key.size())))
                                  : "";
}

std::vector<fs::path> git_controls(const fs::path& git, const fs::path& home) {
  const auto resolve = [&](const fs::path& base, std::string_view path) { return resolved(base, home, path); };
  std::error_code error;
  const fs::path tree = git.filename() == ".git" ? git.parent_path() : git;
  const fs::path folder = git_folder(git);
  if (folder.empty()) return {};
  const fs::path common = resolve(folder, trim(small_file(folder / "commondir")));
  std::vector<fs::path> controls{folder, common, common / "config"};
  std::vector<fs::path> hooks{common / "hooks"};

  constexpr std::size_t max_files = 32;
  std::vector<fs::path> files{common / "config", folder / "config.worktree", home / ".gitconfig",
                              home / ".config/git/config"};
  for (std::size_t next = 0; next < std::min(files.size(), max_files); ++next) {
    const fs::path file = files[next];
    for_each_piece(small_file(file), '\n', [&](std::string_view line) {
      const std::size_t equals = line.find('=');
      const std::string key = lowercase(trim(line.substr(0, equals)));
      std::string value(trim(line.substr(equals + 1)));
      std::erase(value, '"');
      if (key == "hookspath") hooks.push_back(resolve(tree, value));
      if (key == "path") files.push_back(controls.emplace_back(resolve(file.parent_path(), value)));
      if (key == "fsmonitor" && value.find('/') != std::string::npos) controls.push_back(resolve(tree, value));
    });
  }
  for (const fs::path& each : hooks) {
    controls.push_back(each);
    for (fs::directory_iterator hook(each, error), end; hook != end; hook.increment(error)) {
      if (hook->is_symlink(error)) controls.push_back(resolve(each, hook->path().native()));
    }
  }
  return controls;
}

}  // namespace tenon::tools
