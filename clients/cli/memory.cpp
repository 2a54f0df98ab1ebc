#include "clients/cli/command.hpp"

namespace tenon::cli {

Commands memory_commands() { return {}; }

}  // namespace tenon::cli
