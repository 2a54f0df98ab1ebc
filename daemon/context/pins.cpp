#include "daemon/context/pins.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/context_methods.hpp"
#include "protocol/types/extension.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::context {
namespace {

constexpr std::size_t max_pins = 16;

// One name for each file, which follows the project if that moves.
std::string name_in(const session::Session& session, std::string_view path, const fs::path& home) {
  if (path.empty()) throw BadInput("the path is empty");
  const tools::Workspace workspace({session.cwd(), home});
  return to_utf8(workspace.display(workspace.resolve(path)));
}

void save(session::Session& session, const std::vector<std::string>& pins) {
  session.append(Setting{"pins", serialize(to_json(pins))});
  session.audience.tell(event::extension(method::Pins{pins}));
}

}  // namespace

std::vector<std::string> pins_of(const session::State& state) {
  const std::string stored = state.setting("pins");
  return stored.empty() ? std::vector<std::string>() : from_json<std::vector<std::string>>(parse_json(stored));
}

void pin(session::Session& session, std::string_view path, const fs::path& home) {
  std::vector<std::string> pins = pins_of(session.state());
  std::string name = name_in(session, path, home);
  if (std::ranges::count(pins, name) > 0) return;
  if (std::error_code error; !fs::exists(fs::path(session.cwd()) / name, error))
    throw BadInput(fmt::format("there is no file {} in {}{}", summary(path, 200), session.cwd(),
                               path.find_first_of(":#") == std::string_view::npos ? "" : "; a pin takes no range"));
  if (pins.size() == max_pins)
    throw BadInput(fmt::format("{} files are pinned, the most there can be; unpin one", max_pins));
  pins.push_back(std::move(name));
  save(session, pins);
}

void unpin(session::Session& session, const std::optional<std::string>& path, const fs::path& home) {
  std::vector<std::string> pins = pins_of(session.state());
  if (!path) {
    pins.clear();
  } else if (std::erase(pins, *path) == 0 && std::erase(pins, name_in(session, *path, home)) == 0) {
    throw BadInput(summary(*path, 200) + " is not pinned");
  }
  save(session, pins);
}

}  // namespace tenon::context
