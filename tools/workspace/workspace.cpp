#include "tools/workspace/workspace.hpp"

#include "protocol/types/error.hpp"
#include "tools/workspace/index.hpp"
#include "tools/workspace/repository.hpp"

namespace tenon::tools {

fs::path Workspace::absolute(std::string_view path) const {
  if (!options_.home.empty() && (path == "~" || path.starts_with("~/"))) {
    return options_.home.native() + std::string(path.substr(1));
  }
  return options_.root / path;
}

fs::path Workspace::resolve(std::string_view path) const {
  if (path.find('\0') != std::string_view::npos) throw BadInput("a path cannot hold a NUL character");
  constexpr int max_links = 40;
  fs::path current = absolute(path);
  for (int links = 0; links < max_links; ++links) {
    std::error_code error;
    if (fs::path real = fs::canonical(current, error); !error) return real;

    // Part of it does not exist, so walk it, and start again after the first link.
    fs::path walked;
    bool followed = false;
    for (const fs::path& part : current) {
      if (part.empty() || part == ".") continue;
      if (followed) {
        walked /= part;
      } else if (part == "..") {
        walked = walked.parent_path();
      } else {
        const fs::path target = fs::read_symlink(walked / part, error);
        followed = !error;
        walked /= followed ? target : part;
      }
    }
    if (!followed) return walked;
    current = std::move(walked);
  }
  throw Error(std::string(path) + " is a loop of symbolic links");
}

std::string Workspace::display(const fs::path& path) const {
  const fs::path relative = path.lexically_relative(options_.root);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

void Workspace::remember(const SeenFile& file) {
  const std::scoped_lock lock(mutex_);
  seen_[file.path] = file.fingerprint;
}

std::optional<std::string> Workspace::seen_fingerprint(const fs::path& resolved) const {
  const std::scoped_lock lock(mutex_);
  const auto found = seen_.find(resolved);
  return found == seen_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<SeenFile> Workspace::seen_files() const {
  const std::scoped_lock lock(mutex_);
  std::vector<SeenFile> files;
  files.reserve(seen_.size());
  for (const auto& [path, fingerprint] : seen_) files.push_back({path, fingerprint});
  return files;
}

void Workspace::forget_seen() {
  const std::scoped_lock lock(mutex_);
  seen_.clear();
}

std::shared_ptr<Index> Workspace::index() const {
  const std::scoped_lock lock(mutex_);
  if (!index_) index_ = Index::of(options_.root, {options_.home, options_.config_home});
  return index_;
}

}  // namespace tenon::tools
