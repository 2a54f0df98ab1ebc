#pragma once

#include "e2e.hpp"
#include "protocol/types/version.hpp"

namespace tenon::test {

// The real programs, with nothing changed but their version.
class NewerRelease {
 public:
  NewerRelease() {
    const std::string old = std::string(tenon::version()) + '\0';
    for (const char* name : {"tenon", "tenond"}) {
      std::string bytes = folder.read(fs::path(TENON_BIN_DIR) / name);
      for (std::size_t at = 0; (at = bytes.find(old, at)) != std::string::npos;) bytes[at] = version[0];
      folder.write(name, bytes);
      fs::permissions(folder / name, fs::perms::owner_all);
    }
  }

  Outcome tenon(const Sandbox& box, std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), folder / "tenon");
    return box.start(arguments)->finish();
  }

  const std::string version = "9" + std::string(tenon::version().substr(1));
  Scratch folder;
};

}  // namespace tenon::test
