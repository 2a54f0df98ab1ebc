#include "clients/cli/permissions.hpp"

namespace tenon::cli {

std::vector<Parameter> with_permission_parameters(std::vector<Parameter> others) { return others; }

method::NewSession::Settings permission_settings(const Given& /*given*/) { return {}; }

void settle_trust(Client& /*client*/, const Given& /*given*/, bool /*attended*/) {}

Commands permission_commands() { return {}; }

}  // namespace tenon::cli
