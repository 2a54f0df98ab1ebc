#include "daemon/policy/shell/destructive.hpp"

#include <algorithm>

#include "daemon/policy/modes.hpp"
#include "protocol/types/words.hpp"

namespace tenon::policy {
namespace {

bool is_system(const fs::path& folder) {
  return is_one_of(folder.native(),
                   "/ /bin /boot /dev /etc /home /lib /lib64 /opt /root /sbin /usr /usr/bin /usr/lib /var");
}

bool is_disk(const fs::path& path) {
  const std::string_view text = path.native();
  return text.starts_with("/dev/") &&
         any_word("sd hd vd xvd nvme mmcblk md dm- disk rdisk mapper/ root",
                  [&](std::string_view start) { return text.substr(5).starts_with(start); });
}

// The folder of which it stands for everything.
fs::path without_stars(fs::path path) {
  while (path.has_relative_path() && (!path.has_filename() || is_one_of(path.filename().native(), "* ** .* .[!.]*"))) {
    path = path.parent_path();
  }
  return path;
}

// The folders that `find` would empty, with no test to spare anything.
Words emptied_by_find(Words words) {
  const auto start = std::ranges::find_if(words, &Word::is_option);
  const std::string rest = joined({start, words.end()});
  const bool deletes = holds(rest, "-delete") || holds(rest, "-exec rm ");
  const bool spares = std::any_of(start, words.end(), [](const Word& word) {
    return word.is_option() && !is_one_of(word.text, "-delete -exec -depth -xdev -mindepth -type -print -r -f -rf -fr");
  });
  return deletes && !spares && !holds(rest, "-type l") ? Words(words.begin(), start) : Words();
}

}  // namespace

std::string destruction_by(const Part& part, const Effects& effects, const fs::path& home, const Locate& locate) {
  const std::string_view name = part.program();
  const Words words = part.arguments();
  const auto first_of = [&](Words candidates, const auto& test) -> std::string {
    for (const Word& word : candidates) {
      if (word.varies && is_one_of(without_stars(word.text).native(), "/home/$USER /home/${USER}") && test(home))
        return home;
      if (word.varies || word.is_option() || word.text.empty()) continue;
      for (const fs::path& path : locate(word)) {
        if (test(word.pattern.empty() ? path : without_stars(path))) return path;
      }
    }
    return "";
  };
  const auto is_vital = [&](const fs::path& path) {
    return is_system(path) || (!home.empty() && is_inside(home, path));
  };
  if (is_one_of(joined(words), "--help --version -V")) return "";
  if (name.starts_with("mkfs") || is_one_of(name, "mke2fs mkdosfs mkntfs")) return "format a disk";

  std::string target;
  if (name == "rm" && has_option(words, "-r -R --recursive")) target = first_of(words, is_vital);
  if (name == "find") target = first_of(emptied_by_find(words), is_vital);
  if (name == "mv" && !words.empty() && !has_option(words, "-t --target-directory")) {
    target = first_of(words.first(words.size() - 1), is_vital);
  }
  if (!target.empty()) return "wipe " + target;

  if (is_one_of(name, "chmod chown chgrp") && has_option(words, "-R --recursive")) target = first_of(words, is_system);
  if (!target.empty()) return "change who may use all of " + target;

  std::vector<Word> written = is_one_of(name, "dd tee cp shred") ? effects.written : std::vector<Word>();
  if (is_one_of(name, "wipefs blkdiscard mkswap") || (name == "sgdisk" && has_option(words, "-Z --zap-all -o"))) {
    written.assign(words.begin(), words.end());
  }
  for (const Redirect& redirect : part.redirects) {
    if (redirect.writes) written.push_back(redirect.file);
  }
  target = first_of(written, is_disk);
  return target.empty() ? "" : "overwrite the disk " + target;
}

}  // namespace tenon::policy
