#include "daemon/library/digest.hpp"

namespace tenon::library {

std::string memory_digest(storage::Store& /*store*/, const std::string& /*cwd*/, std::size_t /*limit*/) { return ""; }

}  // namespace tenon::library
