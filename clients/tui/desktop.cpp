#include "clients/tui/desktop.hpp"

#include <algorithm>
#include <csignal>

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "clients/cli/session_flags.hpp"
#include "clients/tui/terminal.hpp"
#include "protocol/types/exec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

// Runs a line of shell on a private file, $1, and gives what is in that afterwards. Nothing if it fails.
std::optional<std::string> through_file(const std::string& script, std::string_view content) {
  std::string path = fs::temp_directory_path() / "tenon-XXXXXX.md";
  const Fd file(::mkstemps(path.data(), 3));
  if (!file || !write_all(file.get(), content)) throw_errno("cannot write " + path);
  const std::vector<std::string> arguments{"sh", "-c", script, "sh", path};
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
  int status = 1;
  Terminal::lend([&] {
    if (pid_t child = 0;
        ::posix_spawn(&child, "/bin/sh", nullptr, &attributes, c_strings(arguments).data(), environ) == 0)
      ::waitpid(child, &status, 0);
  });
  std::optional<std::string> result = status == 0 ? read_file(path, cli::max_attachment_size) : std::nullopt;
  ::unlink(path.c_str());
  return result;
}

}  // namespace

std::optional<Chip> attachment_named(std::string_view text, const Environment& environment) {
  std::string path(trim(text));
  if (path.size() > 2 && (path[0] == '\'' || path[0] == '"') && path.back() == path[0]) {
    path = path.substr(1, path.size() - 2);
  } else if (path.size() < 4'096) {
    std::erase(path, '\\');
  }
  if (path.starts_with("file://")) path.erase(0, 7);
  if (path.starts_with("~/")) path.replace(0, 1, variable(environment, "HOME"));
  if (std::error_code ignored; !cli::names_media(path) || !fs::is_regular_file(path, ignored)) return std::nullopt;
  return Chip{fs::path(path).filename(), read_file(path, cli::max_attachment_size).value_or(""),
              "file://" + fs::absolute(path).string()};
}

Chip clipboard_image(const Environment& environment) {
  const bool on_wayland = !variable(environment, "WAYLAND_DISPLAY").empty();
  const std::string reader =
      on_wayland ? "wl-paste --type image/png" : "xclip -selection clipboard -out -target image/png";
  std::string image = through_file("timeout 5 " + reader + R"( >"$1" 2>/dev/null </dev/null)", "").value_or("");
  if (!image.starts_with("\x89PNG"))
    throw Error(std::string("The clipboard has no image, or ") + (on_wayland ? "wl-paste" : "xclip") + " is missing.");
  return {"image", std::move(image), "attachment:"};
}

std::string edited_outside(std::string_view text, const Environment& environment) {
  std::string editor = variable(environment, "VISUAL");
  if (editor.empty()) editor = variable(environment, "EDITOR");
  if (editor.empty()) editor = "vi";
  const auto saved = through_file(editor + R"( "$1")", text);
  if (!saved) throw Error(editor + " failed, so the message is as it was. $EDITOR names the editor.");
  std::string edited = to_utf8(std::string(without_bom(*saved)));
  std::erase(edited, '\r');
  edited.erase(edited.find_last_not_of('\n') + 1);
  return edited;
}

}  // namespace tenon::tui
