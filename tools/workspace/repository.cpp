#include "tools/workspace/repository.hpp"

#include <algorithm>

#include <boost/endian/conversion.hpp>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::tools {
namespace {

constexpr std::hash<std::string_view> hash_of;

// In a submodule or a further work tree, .git is a file that names the real folder.
fs::path git_folder_of(const std::string& top) {
  fs::path git = top + ".git";
  if (std::error_code error; fs::is_regular_file(git, error)) {
    constexpr std::string_view key = "gitdir:";
    if (const std::string text = read_git_file(git); text.starts_with(key)) {
      git = fs::path(top) / trim(std::string_view(text).substr(key.size()));
    }
  }
  return Stamp::at(git / "HEAD").exists() ? git : fs::path();
}

// Without its quotes and comment.
std::string config_value(std::string_view text) {
  std::string value;
  bool quoted = false;
  for (std::size_t at = 0; at < text.size() && (quoted || (text[at] != '#' && text[at] != ';')); ++at) {
    if (text[at] == '"') {
      quoted = !quoted;
    } else {
      value += text[text[at] == '\\' && at + 1 < text.size() ? ++at : at];
    }
  }
  return std::string(trim(value));
}

}  // namespace

std::string read_git_file(const fs::path& file) {
  try {
    return read_file(file, std::size_t{256} << 20).value_or("");
  } catch (const Error&) {
    return "";
  }
}

bool Repository::is_at(const std::string& folder) { return !git_folder_of(folder).empty(); }

Repository::Repository(std::string top, const UserFolders& user)
    : top_(std::move(top)), home_(user.home), git_(git_folder_of(top_)) {
  read_config("/etc/gitconfig", 0);
  if (!home_.empty()) {
    const fs::path folder = (user.config.empty() ? home_ / ".config" : user.config) / "git";
    if (global_patterns_.empty()) global_patterns_ = folder / "ignore";
    read_config(folder / "config", 0);
    read_config(home_ / ".gitconfig", 0);
  }
  const fs::path common = git_.empty() ? git_ : git_ / trim(read_git_file(git_ / "commondir"));
  if (!git_.empty()) read_config(common / "config", 0);
  if (!global_patterns_.empty()) patterns_.add(read_rules(global_patterns_));
  if (!git_.empty()) patterns_.add(read_rules(common / "info/exclude"));
}

fs::path Repository::expanded(std::string_view path, const fs::path& folder) const {
  return path.starts_with("~/") ? home_ / path.substr(2) : folder / path;
}

void Repository::read_config(const fs::path& file, int depth) {
  constexpr int max_depth = 4;
  constexpr std::size_t max_files = 100;  // One that includes itself many times is read very often.
  constexpr std::string_view by_folder = "includeif gitdir:";
  const std::string text = read_rules(file);
  std::string section;
  for (std::string_view line : split_lines(without_bom(text))) {
    line = trim(line);
    if (const std::size_t end = line.find(']'); line.starts_with('[') && end != npos) {
      section = config_value(line.substr(1, end - 1));
      line.remove_prefix(end + 1);
    }
    const std::size_t equals = line.find('=');
    if (equals == npos) continue;
    const std::string key = lowercase(section + '.' + std::string(trim(line.substr(0, equals))));
    const std::string value = config_value(line.substr(equals + 1));
    if (key == "core.excludesfile") global_patterns_ = value.empty() ? fs::path() : expanded(value, top_);
    if (key == "extensions.objectformat" && value == "sha256") id_size_ = 32;
    bool included = key == "include.path";
    if (key.starts_with(by_folder) && key.ends_with(".path") && !git_.empty()) {
      IgnorePatterns condition;
      condition.add(expanded(section.substr(by_folder.size()), "**").native());
      included = condition.cover(git_.relative_path().native(), true);
    }
    if (included && depth < max_depth && sources_.size() < max_files)
      read_config(expanded(value, file.parent_path()), depth + 1);
  }
}

std::string Repository::read_rules(const fs::path& file) {
  return sources_.emplace_back(file, Stamp::at(file)).second.exists() ? read_git_file(file) : "";
}

bool Repository::rules_changed() const {
  return std::ranges::any_of(sources_, [](const auto& each) { return !each.second.same_as(Stamp::at(each.first)); });
}

bool Repository::reload_tracked() {
  if (!tracked_ || index_stamp_.same_as(Stamp::at(git_ / "index"))) return false;
  tracked_.reset();
  return true;
}

bool Repository::tracks(std::string_view path) {
  if (git_.empty()) return false;
  if (!tracked_) {
    index_stamp_ = Stamp::at(git_ / "index");
    std::vector<std::size_t> tracked;
    read_index(git_ / "index", tracked);
    std::error_code error;
    for (fs::directory_iterator each(git_, error), end; each != end; each.increment(error)) {
      if (each->path().stem() == "sharedindex") read_index(each->path(), tracked);
    }
    std::ranges::sort(tracked);
    tracked.shrink_to_fit();
    tracked_ = std::move(tracked);
  }
  return std::ranges::binary_search(*tracked_, hash_of(path.substr(top_.size())));
}

// Versions 2 to 4 of the format that `git help gitformat-index` describes.
void Repository::read_index(const fs::path& file, std::vector<std::size_t>& tracked) const {
  constexpr std::size_t header = 12, status = 40;
  const std::string text = read_git_file(file);
  if (text.size() < header || !text.starts_with("DIRC")) return;
  const auto* bytes = reinterpret_cast<const unsigned char*>(text.data());
  const bool abridged = boost::endian::load_big_u32(bytes + 4) == 4;
  std::string last;
  std::size_t at = header;
  for (std::uint32_t left = boost::endian::load_big_u32(bytes + 8); left > 0; --left) {
    const std::size_t start = at, flags = at + status + id_size_;
    if (flags + 4 > text.size()) return;
    at = flags + ((bytes[flags] & 0x40) != 0 ? 4 : 2);
    std::string path;
    if (abridged) {  // It starts with how much of the last path's end to drop.
      std::size_t dropped = bytes[at] & 0x7F;
      while ((bytes[at++] & 0x80) != 0) dropped = (dropped + 1) << 7 | (bytes[at] & 0x7F);
      path = last.substr(0, last.size() - dropped);
    }
    const std::size_t end = text.find('\0', at);
    if (end == npos) return;
    path.append(text, at, end - at);
    at = abridged ? end + 1 : start + (end - start + 8) / 8 * 8;

    tracked.push_back(hash_of(path));
    const std::size_t shared = std::ranges::mismatch(path, last).in1 - path.begin();
    for (std::size_t slash = path.find('/', shared); slash != npos; slash = path.find('/', slash + 1)) {
      tracked.push_back(hash_of(std::string_view(path).substr(0, slash)));
    }
    last = std::move(path);
  }
}

}  // namespace tenon::tools
