// The project's files, for a client that cannot read them itself.
#include <algorithm>

#include <fmt/format.h>

#include "daemon/server/folders.hpp"
#include "daemon/server/parts.hpp"
#include "daemon/server/worker.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/web_methods.hpp"
#include "tools/files/folder.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::server {
namespace {

constexpr std::uintmax_t max_shown = 2 << 20;

fs::path inside(const fs::path& root, const std::string& path) {
  fs::path real = fs::weakly_canonical(root / path);
  if (!is_inside(real, root)) throw BadInput(summary(path, 200) + " leads out of the project");
  if (!fs::exists(real)) throw BadInput(summary(path, 200) + " does not exist");
  return real;
}

void list_folder(const Parts& /*parts*/, Peer& /*peer*/, const method::ListFolder& params, const Reply& reply) {
  answer_from_worker(reply, [params] {
    method::ListFolder::Result result;
    for (std::string& name : tools::list_folder(inside(existing_folder(params.cwd), params.path))) {
      const bool is_folder = name.ends_with('/');
      if (is_folder) name.pop_back();
      if (name != ".git") result.entries.push_back({to_utf8(std::move(name)), is_folder});
    }
    std::ranges::sort(result.entries, {},
                      [](const auto& each) { return std::pair(!each.folder, lowercase(each.name)); });
    return to_json(result);
  });
}

void view_file(const Parts& parts, Peer& /*peer*/, const method::ViewFile& params, const Reply& reply) {
  answer_from_worker(reply, [params, home = parts.home] {
    const fs::path root = existing_folder(params.cwd);
    const fs::path file = inside(root, params.path);
    const tools::Workspace workspace({.root = root, .encoding = config_or_defaults(home, root).encoding.value_or("")});
    method::ViewFile::Result result;
    try {
      const std::optional<std::string> bytes = read_file(file, max_shown);
      result.text = to_utf8(tools::TextFile(workspace, file, bytes.value_or("")).text());
    } catch (const Error& error) {
      result.hidden = to_utf8(error.what());
    }
    return to_json(result);
  });
}

}  // namespace

void add_file_methods(Router& router, const Parts& parts) {
  router.bind(parts, list_folder);
  router.bind(parts, view_file);
}

}  // namespace tenon::server
