#include "daemon/server/parts.hpp"

namespace tenon::server {

void add_undo_methods(Router& /*router*/, const Parts& /*parts*/) {}

}  // namespace tenon::server
