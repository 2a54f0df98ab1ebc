#include "daemon/server/parts.hpp"

namespace tenon::server {

void add_settings_methods(Router& /*router*/, const Parts& /*parts*/) {}

}  // namespace tenon::server
