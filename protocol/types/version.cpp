#include "protocol/types/version.hpp"

namespace tenon {

std::string_view version() { return TENON_VERSION; }

}  // namespace tenon
