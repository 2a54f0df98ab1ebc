#include "tools/workspace/media.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

#include <fmt/format.h>
#include <stb/stb_image_resize.h>
#include <stb/stb_image_write.h>
#include <webp/decode.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/orientation.hpp"
#include "tools/workspace/text_file.hpp"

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

constexpr int max_side = 2000;
constexpr std::size_t max_pixels = 52'000'000;
constexpr std::size_t max_image_bytes = (std::size_t{9} << 19) / 4 * 3;
constexpr std::size_t max_pdf_bytes = 20'000'000;
constexpr int channels = 4;

std::string_view image_type(std::string_view bytes) {
  if (bytes.starts_with("\x89PNG\r\n\x1A\n")) return "image/png";
  if (bytes.starts_with("\xFF\xD8\xFF")) return "image/jpeg";
  if (bytes.starts_with("GIF87a") || bytes.starts_with("GIF89a")) return "image/gif";
  if (bytes.size() > 12 && bytes.starts_with("RIFF") && bytes.substr(8, 4) == "WEBP") return "image/webp";
  return "";
}

struct Image {
  int width = 0, height = 0;
  std::unique_ptr<unsigned char, void (*)(void*)> pixels{nullptr, std::free};
};

Image decode(std::string_view bytes, bool webp) {
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  const int size = static_cast<int>(bytes.size());
  Image image;
  max_block = 4 * bytes.size() + (std::size_t{16} << 20);
  if (webp ? WebPGetInfo(data, size, &image.width, &image.height) != 0
           : stbi_info_from_memory(data, size, &image.width, &image.height, nullptr) != 0) {
    const std::size_t pixels = static_cast<std::size_t>(image.width) * image.height;
    if (pixels > max_pixels) {
      throw BadInput(fmt::format("the image has {}x{} pixels, over the limit of {} million: scale it down", image.width,
                                 image.height, max_pixels / 1'000'000));
    }
    max_block += 16 * pixels;
    if (webp) {
      image.pixels = {WebPDecodeRGBA(data, size, &image.width, &image.height), WebPFree};
    } else {
      int in_file = 0;
      image.pixels.reset(stbi_load_from_memory(data, size, &image.width, &image.height, &in_file, channels));
    }
  }
  if (!image.pixels || image.width < 1 || image.height < 1) {
    throw BadInput("the image is damaged, or of a kind that cannot be decoded: save it again as PNG or JPEG");
  }
  return image;
}

void append_to_string(void* string, void* data, int size) {
  static_cast<std::string*>(string)->append(static_cast<const char*>(data), size);
}

// JPEG has no transparency.
void put_on_white(std::vector<unsigned char>& pixels) {
  for (std::size_t at = 0; at < pixels.size(); at += channels) {
    for (std::size_t n = at; n < at + 3; ++n) pixels[n] = 255 - (255 - pixels[n]) * pixels[at + 3] / 255;
  }
}

void stand_upright(std::vector<unsigned char>& pixels, int& width, int& height, Orientation orientation) {
  const std::vector<unsigned char> stored = pixels;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int to_x = orientation.mirror_x ? width - 1 - x : x, to_y = orientation.mirror_y ? height - 1 - y : y;
      const int to = orientation.transpose ? to_x * height + to_y : to_y * width + to_x;
      std::copy_n(&stored[(y * width + x) * channels], channels, &pixels[to * channels]);
    }
  }
  if (orientation.transpose) std::swap(width, height);
}

// PNG keeps text sharp, so it is tried first for all but photos.
Media shrink(const Image& image, bool photo, Orientation orientation) {
  const std::int64_t longest = std::max(image.width, image.height);
  for (std::int64_t side = std::min<std::int64_t>(longest, max_side);; side = side * 3 / 4, photo = true) {
    int width = std::max(1, static_cast<int>(image.width * side / longest));
    int height = std::max(1, static_cast<int>(image.height * side / longest));
    std::vector<unsigned char> pixels(static_cast<std::size_t>(width) * height * channels);
    if (stbir_resize_uint8_srgb(image.pixels.get(), image.width, image.height, 0, pixels.data(), width, height, 0,
                                channels, 3, 0) == 0) {
      throw BadInput("the image could not be scaled down: send a smaller one");
    }
    if (!orientation.is_upright()) stand_upright(pixels, width, height, orientation);
    std::string bytes;
    if (!photo) stbi_write_png_to_func(append_to_string, &bytes, width, height, channels, pixels.data(), 0);
    if (bytes.empty() || bytes.size() > max_image_bytes) {
      bytes.clear();
      put_on_white(pixels);
      stbi_write_jpg_to_func(append_to_string, &bytes, width, height, channels, pixels.data(), 85);
    }
    if (bytes.size() <= max_image_bytes) return {std::string(image_type(bytes)), to_base64(bytes)};
  }
}

Media admit_pdf(std::string_view bytes) {
  if (bytes.size() > max_pdf_bytes) throw BadInput("the PDF is over the limit of 20 MB: send only the pages needed");
  if (tail(bytes, 4096).find("%%EOF") == std::string_view::npos) throw BadInput("the PDF is cut short: save it again");
  return {"application/pdf", to_base64(bytes)};
}

}  // namespace

bool is_image(std::string_view bytes) { return !image_type(bytes).empty(); }

bool is_pdf(std::string_view bytes) { return bytes.starts_with("%PDF-"); }

Media admit_media(std::string_view bytes) {
  if (is_pdf(bytes)) return admit_pdf(bytes);
  const std::string_view type = image_type(bytes);
  if (type.empty())
    throw BadInput("this is not a PNG, JPEG, GIF, WebP or PDF file: convert it to one, or to UTF-8 text");
  if (bytes.size() > max_file_size) {
    throw BadInput(fmt::format("the image is over the limit of {} MiB: scale it down", max_file_size >> 20));
  }
  const Image image = decode(bytes, type == "image/webp");
  const bool photo = type == "image/jpeg";
  const Orientation orientation = photo ? orientation_of(bytes) : Orientation();  // Not every provider heeds it.
  if (std::max(image.width, image.height) > max_side || bytes.size() > max_image_bytes || !orientation.is_upright()) {
    return shrink(image, photo, orientation);
  }
  return {std::string(type), to_base64(bytes)};
}

}  // namespace tenon::tools
