#pragma once

#include "protocol/types/home.hpp"
#include "protocol/types/text.hpp"

namespace tenon::hooks {

// A private folder that goes with this object, or after a crash when the next daemon starts.
class Scratch {
 public:
  explicit Scratch(const Home& home) : path_(all_in(home) / random_id()) { make_private_folder(path_); }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { wipe(path_); }

  fs::path operator/(const fs::path& name) const { return path_ / name; }

  static void wipe_all(const Home& home) { wipe(all_in(home)); }

 private:
  static fs::path all_in(const Home& home) { return home.run() / "scratch"; }
  static void wipe(const fs::path& folder) {
    std::error_code ignored;
    fs::remove_all(folder, ignored);
  }

  fs::path path_;
};

}  // namespace tenon::hooks
