#include "daemon/config/sandbox_settings.hpp"

#include "tools/shell/confinement.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::config {

void Sandbox::add_to(tools::Confinement& confinement, const tools::Workspace& workspace) const {
  confinement.network = network;
  confinement.variables = variables;
  // Not resolved: a command may have put a link in its place.
  for (const std::string& path : writable) confinement.writable.push_back(workspace.absolute(path));
  for (const std::string& path : hidden) confinement.hidden.push_back(workspace.resolve(path));
}

}  // namespace tenon::config
