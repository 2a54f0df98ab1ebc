#include "clients/cli/command.hpp"

namespace tenon::cli {

Commands library_commands() { return {}; }

}  // namespace tenon::cli
