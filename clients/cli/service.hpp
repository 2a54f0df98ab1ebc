// The daemon as a service of the user's systemd.
#pragma once

#include "clients/cli/command.hpp"

namespace tenon::cli {

int install_service(const Home& home, const Given& given);
bool is_service_installed();

}  // namespace tenon::cli
