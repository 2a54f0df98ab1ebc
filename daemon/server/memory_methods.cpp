#include "daemon/server/parts.hpp"

namespace tenon::server {

void add_memory_methods(Router& /*router*/, const Parts& /*parts*/) {}

}  // namespace tenon::server
