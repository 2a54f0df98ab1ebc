#pragma once

#include "providers/image_requests.hpp"
#include "tools/tool.hpp"

namespace tenon::images {

BOOST_DEFINE_ENUM_CLASS(Action, view, ocr, edit, generate, remove_background)
BOOST_DEFINE_ENUM_CLASS(Flip, horizontal, vertical)

struct ImageTool {
  static constexpr std::string_view name = "image";
  static constexpr std::string_view description =
      "Work on a picture, photo, screenshot or page of a PDF. view: look at it, or zoom into a crop. ocr: get its "
      "text, with tables as Markdown. edit: crop, resize, rotate, flip or convert it, in that order, and save it as "
      "output. generate: have an image model draw the prompt, from path if you give one. remove_background: have that "
      "model make it transparent.";

  Action action = Action::view;
  Arg<std::optional<std::string>, "The image or PDF"> path;
  Arg<std::optional<int>, "Of a PDF, from 1. ocr goes on from there"> page;
  Arg<std::optional<std::vector<int>>, "x, y, width and height, in pixels"> crop;
  Arg<std::optional<int>, "To resize to. Give one of the two to keep the proportions"> width;
  std::optional<int> height;
  Arg<std::optional<double>, "Degrees, clockwise"> rotate;
  std::optional<Flip> flip;
  Arg<std::optional<std::string>, "For ocr, as in eng+deu"> language;
  std::optional<std::string> prompt;
  Arg<std::optional<providers::ImageShape>, "For generate"> shape;
  Arg<std::optional<bool>, "For generate: with no background"> transparent;
  Arg<std::optional<std::string>, "The .png, .jpg or .webp file to write"> output;
  Arg<std::optional<bool>, "Whether output may exist"> overwrite;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(ImageTool, (),
                      (action, path, page, crop, width, height, rotate, flip, language, prompt, shape, transparent,
                       output, overwrite))

}  // namespace tenon::images
