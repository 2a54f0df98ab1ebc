#include "protocol/types/codec.hpp"

#include <fmt/format.h>

namespace tenon::detail {

std::string Place::path() const {
  if (parent == nullptr) return "";
  const std::string above = parent->path();
  if (key.empty()) return fmt::format("{}[{}]", above, index);
  return fmt::format("{}{}{}", above, above.empty() ? "" : ".", key);
}

void Place::expected(std::string_view what) const {
  throw BadInput(fmt::format("{}{}expected {}", path(), parent != nullptr ? ": " : "", what));
}

}  // namespace tenon::detail
