#pragma once

#include <set>

#include "tools/shell/survey.hpp"

namespace tenon::tools {

// Gathers what one command must not read or change, as orders for the runner and a guard for what does not exist yet.
class Masks {
 public:
  Masks(const Confinement& rules, const std::vector<fs::path>& writable, const fs::path& home)
      : rules_(rules), writable_(writable), home_(home) {}

  void add(const Survey::Mark& mark);
  void hide(const fs::path& path);  // With its links resolved.
  void hide_socket(const fs::path& path);

  std::vector<std::string> orders() const;
  std::function<bool(const fs::path&)> guard() const;

 private:
  void reserve(const fs::path& path);
  void pin_folders_of(const fs::path& path);
  bool holds_writable(const fs::path& path) const;

  const Confinement& rules_;
  const std::vector<fs::path>& writable_;
  const fs::path& home_;
  std::set<fs::path> pinned_;
  std::set<fs::path> reserved_;
  std::vector<fs::path> hidden_;  // In the project.
  std::vector<std::string> orders_;
};

}  // namespace tenon::tools
