#include "protocol/types/error.hpp"

#include <cerrno>
#include <system_error>

namespace tenon {

void throw_errno(std::string_view what) {
  const std::string cause = std::generic_category().message(errno);
  throw Error(std::string(what) + ": " + cause);
}

}  // namespace tenon
