#include "tools/images/orientation.hpp"

#include <array>

namespace tenon::tools {
namespace {

// Bytes past the end count as zero.
std::size_t number_at(std::string_view bytes, std::size_t at, std::size_t size, bool big_endian = true) {
  std::size_t number = 0;
  for (std::size_t n = 0; n < size; ++n) {
    const std::size_t place = at + (big_endian ? n : size - 1 - n);
    number = number << 8 | (place < bytes.size() ? static_cast<unsigned char>(bytes[place]) : 0);
  }
  return number;
}

std::string_view exif_of(std::string_view jpeg) {
  constexpr std::string_view sign("Exif\0\0", 6);
  for (std::size_t at = 2; at + 4 < jpeg.size() && jpeg[at] == '\xFF'; at += 2 + number_at(jpeg, at + 2, 2)) {
    if (jpeg[at + 1] == '\xE1' && jpeg.substr(at + 4).starts_with(sign)) return jpeg.substr(at + 4 + sign.size());
  }
  return {};
}

}  // namespace

Orientation orientation_of(std::string_view jpeg) {
  constexpr std::size_t orientation_tag = 0x112, entry_size = 12;
  constexpr auto by_code = std::to_array<Orientation>({{},
                                                       {},
                                                       {true},
                                                       {true, true},
                                                       {false, true},
                                                       {false, false, true},
                                                       {false, true, true},
                                                       {true, true, true},
                                                       {true, false, true}});
  const std::string_view exif = exif_of(jpeg);
  const auto number = [&](std::size_t at, std::size_t size) {
    return number_at(exif, at, size, exif.starts_with("MM"));
  };
  const std::size_t directory = number(4, 4);
  for (std::size_t n = 0; n < number(directory, 2); ++n) {
    const std::size_t entry = directory + 2 + n * entry_size, code = number(entry + 8, 2);
    if (number(entry, 2) == orientation_tag && code < by_code.size()) return by_code[code];
  }
  return {};
}

}  // namespace tenon::tools
