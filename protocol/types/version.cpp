#include "protocol/types/version.hpp"

#include <array>
#include <charconv>

namespace tenon {
namespace {

std::array<unsigned, 3> numbers_of(std::string_view version) {
  std::array<unsigned, 3> numbers{};
  for (unsigned& number : numbers) {
    version.remove_prefix(std::from_chars(version.data(), version.data() + version.size(), number).ptr -
                          version.data());
    if (!version.starts_with('.')) break;
    version.remove_prefix(1);
  }
  return numbers;
}

}  // namespace

bool is_newer(std::string_view version, std::string_view than) { return numbers_of(version) > numbers_of(than); }

std::string_view version() { return TENON_VERSION; }

}  // namespace tenon
