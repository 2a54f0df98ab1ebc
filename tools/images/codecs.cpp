// From an image's file to its pixels, and back.
#include <fmt/format.h>
#include <stb/stb_image_write.h>
#include <webp/decode.h>
#include <webp/encode.h>

#include "protocol/types/error.hpp"
#include "tools/images/picture.hpp"

namespace {

// A PNG's data can inflate far past what its size needs, so the decoder is built here, with a cap on its blocks.
thread_local std::size_t max_block = 0;

void* capped_realloc(void* block, std::size_t size) { return size > max_block ? nullptr : std::realloc(block, size); }

}  // namespace

#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_STATIC
#define STBI_ONLY_PNG
#define STBI_ONLY_JPEG
#define STBI_ONLY_GIF
#define STBI_NO_STDIO
#define STBI_ASSERT(condition) static_cast<void>(0)
#define STBI_MALLOC(size) capped_realloc(nullptr, size)
#define STBI_REALLOC capped_realloc
#define STBI_FREE std::free
#include <stb/stb_image.h>

namespace tenon::tools {
namespace {

std::size_t checked_area(std::int64_t width, std::int64_t height) {
  constexpr std::int64_t max_pixels = 52'000'000;
  if (width < 1 || height < 1) throw BadInput("an image must be at least one pixel wide and high");
  if (width > max_pixels / height) {
    throw BadInput(fmt::format("an image of {}x{} pixels is over the limit of {} million: scale it down", width, height,
                               max_pixels / 1'000'000));
  }
  return width * height;
}

void append_to_string(void* string, void* data, int size) {
  static_cast<std::string*>(string)->append(static_cast<const char*>(data), size);
}

}  // namespace

std::string_view image_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "image/gif";
  if (bytes.size() > 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return "image/webp";
  return "";
}

Picture::Picture(std::int64_t width, std::int64_t height)
    : width_(static_cast<int>(width)), height_(static_cast<int>(height)) {
  pixels_.reset(static_cast<unsigned char*>(std::calloc(checked_area(width, height), channels)));
  if (!pixels_) throw std::bad_alloc();
}

Picture Picture::decode(std::string_view bytes) {
  if (image_type(bytes).empty()) throw BadInput("this is no PNG, JPEG, GIF or WebP image: convert it to one");
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  const bool webp = image_type(bytes) == "image/webp";
  Picture made;
  max_block = 4 * bytes.size() + (std::size_t{16} << 20);
  if (webp ? WebPGetInfo(data, size, &made.width_, &made.height_) != 0
           : stbi_info_from_memory(data, size, &made.width_, &made.height_, nullptr) != 0) {
    max_block += 16 * checked_area(made.width_, made.height_);
    if (webp) {
      made.pixels_ = {WebPDecodeRGBA(data, size, &made.width_, &made.height_), WebPFree};
    } else {
      int in_file = 0;
      made.pixels_.reset(stbi_load_from_memory(data, size, &made.width_, &made.height_, &in_file, channels));
    }
  }
  if (!made.pixels_)
    throw BadInput("the image is damaged, or of a kind that cannot be decoded: save it again as PNG or JPEG");
  return made;
}

std::string Picture::encode(std::string_view type, int quality) const {
  std::string bytes;
  if (type == "image/webp") {
    std::uint8_t* made = nullptr;
    const std::size_t size =
        WebPEncodeRGBA(at(0, 0), width_, height_, width_ * channels, static_cast<float>(quality), &made);
    if (size > 0) bytes.assign(reinterpret_cast<const char*>(made), size);
    WebPFree(made);
  } else if (type == "image/jpeg") {
    if (std::max(width_, height_) < 1 << 16)
      stbi_write_jpg_to_func(append_to_string, &bytes, width_, height_, 3, on_white().data(), quality);
  } else if (is_opaque()) {
    stbi_write_png_to_func(append_to_string, &bytes, width_, height_, 3, on_white().data(), 0);
  } else {
    stbi_write_png_to_func(append_to_string, &bytes, width_, height_, channels, at(0, 0), 0);
  }
  if (bytes.empty()) throw BadInput(fmt::format("{}x{} pixels are too many for {}", width_, height_, type));
  return bytes;
}

}  // namespace tenon::tools
