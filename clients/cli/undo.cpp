#include "clients/cli/command.hpp"

namespace tenon::cli {

Commands undo_commands() { return {}; }

}  // namespace tenon::cli
