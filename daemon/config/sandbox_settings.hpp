#pragma once

#include <string>
#include <vector>

#include <boost/describe.hpp>

namespace tenon::tools {
struct Confinement;
class Workspace;
}  // namespace tenon::tools

namespace tenon::config {

struct Sandbox {
  bool enabled = true;
  bool network = false;
  std::vector<std::string> writable;   // Files and folders beside the project's.
  std::vector<std::string> hidden;     // Beside the usual ones.
  std::vector<std::string> variables;  // Passed on, though they look secret.

  // Blocks.
  void add_to(tools::Confinement& confinement, const tools::Workspace& workspace) const;
};
BOOST_DESCRIBE_STRUCT(Sandbox, (), (enabled, network, writable, hidden, variables))

}  // namespace tenon::config
