#include "tools/images/media.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/images/picture.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr int max_side = 2000;
constexpr std::size_t max_image_bytes = (std::size_t{9} << 19) / 4 * 3;
constexpr std::size_t max_pdf_bytes = 20'000'000;

// PNG keeps text sharp, so it is tried first for all but photos.
Media shrink(const Picture& image, bool photo, Orientation orientation) {
  const std::int64_t longest = std::max(image.width(), image.height());
  for (std::int64_t side = std::min<std::int64_t>(longest, max_side);; side = side * 3 / 4, photo = true) {
    Picture small = image.resized(std::max<std::int64_t>(1, image.width() * side / longest),
                                  std::max<std::int64_t>(1, image.height() * side / longest));
    if (!orientation.is_upright()) small = small.oriented(orientation);
    std::string bytes = photo ? "" : small.encode("image/png");
    if (bytes.empty() || bytes.size() > max_image_bytes) bytes = small.encode("image/jpeg", 85);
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
  const Picture image = Picture::decode(bytes);
  const bool photo = type == "image/jpeg";
  const Orientation orientation = photo ? orientation_of(bytes) : Orientation();  // Not every provider heeds it.
  if (std::max(image.width(), image.height()) > max_side || bytes.size() > max_image_bytes ||
      !orientation.is_upright()) {
    return shrink(image, photo, orientation);
  }
  return {std::string(type), to_base64(bytes)};
}

void admit_media_in(std::vector<Content>& content) {
  for (Content& part : content) {
    if (auto* media = std::get_if<Media>(&part)) *media = admit_media(from_base64(media->data));
  }
}

}  // namespace tenon::tools
