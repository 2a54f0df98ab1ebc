// What `tenon run` takes to widen a session's permissions.
#pragma once

#include "clients/cli/client.hpp"
#include "clients/cli/command.hpp"

namespace tenon::cli {

std::vector<Parameter> with_permission_parameters(std::vector<Parameter> others);

// The session's settings that those stand for.
method::NewSession::Settings permission_settings(const Given& given);

// Before a session is opened in this folder.
void settle_trust(Client& client, const Given& given);

}  // namespace tenon::cli
