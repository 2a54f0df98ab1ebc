#include "clients/cli/command.hpp"

namespace tenon::cli {

Commands settings_commands() { return {}; }

}  // namespace tenon::cli
