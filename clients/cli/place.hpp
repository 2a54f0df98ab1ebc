// The machine and the folder that this process works in: its own, unless --host names others.
#pragma once

#include <memory>

#include "clients/cli/tunnel.hpp"

namespace tenon::cli {

// Before the first connection.
void work_on(std::string_view host);

// Null for this machine.
const Host* remote_host();

// These two may block, and throw Error.
fs::path working_folder();
std::shared_ptr<Tunnel> open_tunnel();  // Null for this machine.

// How to come back, such as "tenon" or "tenon --host box".
std::string command_name();

}  // namespace tenon::cli
