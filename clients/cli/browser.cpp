#include "clients/cli/browser.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "protocol/types/exec.hpp"

namespace tenon::cli {
namespace {

// In a session of its own, so that Ctrl-C here does not close the user's browser.
bool start(const std::vector<std::string>& command) {
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
  posix_spawn_file_actions_t streams;
  posix_spawn_file_actions_init(&streams);
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    posix_spawn_file_actions_addopen(&streams, stream, "/dev/null", O_RDWR, 0);
  const int error =
      ::posix_spawnp(nullptr, command[0].c_str(), &streams, &attributes, c_strings(command).data(), environ);
  posix_spawn_file_actions_destroy(&streams);
  return error == 0;
}

}  // namespace

void show_page(const std::string& url, bool as_app) {
  if (as_app) {
    for (const char* browser : {"chromium", "chromium-browser", "google-chrome", "brave-browser", "microsoft-edge"}) {
      if (start({browser, "--app=" + url, "--class=tenon"})) return;
    }
    print_error("A window of its own needs Chromium, Chrome, Brave or Edge on the PATH.\n");
  }
  start({"xdg-open", url});
}

}  // namespace tenon::cli
