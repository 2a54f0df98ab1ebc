#pragma once

#include <string_view>

namespace tenon::tools {

// How a photo's pixels must be moved to stand upright: mirrored first, then transposed.
struct Orientation {
  bool mirror_x = false, mirror_y = false, transpose = false;

  bool is_upright() const { return !mirror_x && !mirror_y && !transpose; }
};

// From its EXIF data. Upright if there is none that can be read.
Orientation orientation_of(std::string_view jpeg);

}  // namespace tenon::tools
