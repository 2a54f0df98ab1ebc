// Asks for an image: of Gemini in its own format, and of all others as of OpenAI's Images API. No I/O.
#pragma once

#include "providers/format.hpp"

namespace tenon::providers {

BOOST_DEFINE_ENUM_CLASS(ImageShape, square, landscape, portrait)

struct ImageWish {
  std::string prompt;
  std::optional<Media> source;  // To be changed.
  std::optional<ImageShape> shape;
  bool transparent = false;
  std::string format;  // "png", "jpeg" or "webp". Not every model heeds it.
};

struct ImageRequest {
  std::string url;
  Headers headers;
  std::string body;
};

// Throws BadInput for what the model cannot do.
ImageRequest image_request(const Model& model, const ImageWish& wish);

// The image's bytes, from an answer in either format. Throws Error, with what the model said in its place.
std::string image_in(std::string_view answer);

}  // namespace tenon::providers
