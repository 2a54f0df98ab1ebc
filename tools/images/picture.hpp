// An image's pixels. All here throws BadInput, and may take a second.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <memory>
#include <string>
#include <string_view>

#include "tools/images/orientation.hpp"

namespace tenon::tools {

// Such as "image/png". Empty unless `bytes` start like a PNG, JPEG, GIF or WebP file.
std::string_view image_type(std::string_view bytes);

class Picture {
 public:
  static constexpr int channels = 4;  // Red, green, blue and opacity.

  Picture(std::int64_t width, std::int64_t height);  // Transparent.
  // As it is stored, whatever its EXIF data says. Of an animation, the first frame.
  static Picture decode(std::string_view bytes);
  static Picture upright(std::string_view bytes);

  int width() const { return width_; }
  int height() const { return height_; }
  unsigned char* at(int x, int y) { return pixels_.get() + (std::ptrdiff_t{y} * width_ + x) * channels; }
  const unsigned char* at(int x, int y) const { return pixels_.get() + (std::ptrdiff_t{y} * width_ + x) * channels; }
  bool is_opaque() const;

  Picture cropped(std::int64_t x, std::int64_t y, std::int64_t width, std::int64_t height) const;
  Picture resized(std::int64_t width, std::int64_t height) const;
  Picture oriented(Orientation orientation) const;
  Picture rotated(double degrees) const;  // Clockwise. It grows so that nothing is cut off.

  // Three bytes a pixel.
  std::string on_white() const;
  // `type` is that of PNG, JPEG or WebP.
  std::string encode(std::string_view type, int quality = 90) const;

 private:
  Picture() = default;

  int width_ = 0, height_ = 0;
  std::unique_ptr<unsigned char, void (*)(void*)> pixels_{nullptr, std::free};
};

}  // namespace tenon::tools
