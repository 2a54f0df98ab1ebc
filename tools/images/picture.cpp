#include "tools/images/picture.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include <fmt/format.h>
#include <stb/stb_image_resize.h>

#include "protocol/types/error.hpp"

namespace tenon::tools {
namespace {

// The colour between four pixels, each weighted by its nearness and its opacity.
void sample(const Picture& picture, double x, double y, unsigned char* out) {
  const int left = static_cast<int>(std::floor(x)), top = static_cast<int>(std::floor(y));
  std::array<double, Picture::channels> sums{};
  for (int row = std::max(top, 0); row <= std::min(top + 1, picture.height() - 1); ++row) {
    for (int column = std::max(left, 0); column <= std::min(left + 1, picture.width() - 1); ++column) {
      const unsigned char* pixel = picture.at(column, row);
      const double weight = (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * pixel[3];
      for (int n = 0; n < 3; ++n) sums[n] += weight * pixel[n];
      sums[3] += weight;
    }
  }
  if (sums[3] == 0) return;
  for (int n = 0; n < 3; ++n) out[n] = static_cast<unsigned char>(std::lround(sums[n] / sums[3]));
  out[3] = static_cast<unsigned char>(std::lround(sums[3]));
}

}  // namespace

Picture Picture::upright(std::string_view bytes) {
  Picture stored = decode(bytes);
  const Orientation orientation = image_type(bytes) == "image/jpeg" ? orientation_of(bytes) : Orientation();
  if (orientation.is_upright()) return stored;
  return stored.oriented(orientation);
}

bool Picture::is_opaque() const {
  for (const unsigned char *pixel = at(0, 0), *end = at(0, height_); pixel != end; pixel += channels) {
    if (pixel[3] != 255) return false;
  }
  return true;
}

Picture Picture::cropped(std::int64_t x, std::int64_t y, std::int64_t width, std::int64_t height) const {
  if (x < 0 || y < 0 || width > width_ - x || height > height_ - y)
    throw BadInput(fmt::format("the crop does not lie within the image, which has {}x{} pixels", width_, height_));
  Picture made(width, height);
  for (int row = 0; row < height; ++row)
    std::copy_n(at(static_cast<int>(x), static_cast<int>(y) + row), width * channels, made.at(0, row));
  return made;
}

Picture Picture::resized(std::int64_t width, std::int64_t height) const {
  Picture made(width, height);
  if (stbir_resize_uint8_srgb(at(0, 0), width_, height_, 0, made.at(0, 0), made.width_, made.height_, 0, channels, 3,
                              0) == 0) {
    throw BadInput("the image could not be scaled");
  }
  return made;
}

Picture Picture::oriented(Orientation orientation) const {
  Picture made = orientation.transpose ? Picture(height_, width_) : Picture(width_, height_);
  for (int y = 0; y < height_; ++y) {
    for (int x = 0; x < width_; ++x) {
      const int to_x = orientation.mirror_x ? width_ - 1 - x : x, to_y = orientation.mirror_y ? height_ - 1 - y : y;
      const auto [column, row] = orientation.transpose ? std::pair(to_y, to_x) : std::pair(to_x, to_y);
      std::copy_n(at(x, y), channels, made.at(column, row));
    }
  }
  return made;
}

Picture Picture::rotated(double degrees) const {
  if (!std::isfinite(degrees)) throw BadInput("the angle is no number");
  degrees = std::fmod(std::fmod(degrees, 360) + 360, 360);
  if (std::fmod(degrees, 90) == 0) {
    return oriented({.mirror_x = degrees >= 180,
                     .mirror_y = degrees == 90 || degrees == 180,
                     .transpose = degrees == 90 || degrees == 270});
  }
  const double sine = std::sin(degrees * std::numbers::pi / 180), cosine = std::cos(degrees * std::numbers::pi / 180);
  Picture made(std::llround(std::ceil(width_ * std::abs(cosine) + height_ * std::abs(sine))),
               std::llround(std::ceil(width_ * std::abs(sine) + height_ * std::abs(cosine))));
  for (int y = 0; y < made.height_; ++y) {
    for (int x = 0; x < made.width_; ++x) {
      const double right = x - (made.width_ - 1) / 2.0, down = y - (made.height_ - 1) / 2.0;
      sample(*this, right * cosine + down * sine + (width_ - 1) / 2.0,
             down * cosine - right * sine + (height_ - 1) / 2.0, made.at(x, y));
    }
  }
  return made;
}

std::string Picture::on_white() const {
  std::string bytes(std::size_t{3} * width_ * height_, '\0');
  char* out = bytes.data();
  for (const unsigned char *pixel = at(0, 0), *end = at(0, height_); pixel != end; pixel += channels) {
    for (int n = 0; n < 3; ++n) *out++ = static_cast<char>(255 - (255 - pixel[n]) * pixel[3] / 255);
  }
  return bytes;
}

}  // namespace tenon::tools
