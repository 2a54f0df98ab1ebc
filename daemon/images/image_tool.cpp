#include "daemon/images/image_tool.hpp"

#include <array>

#include <fmt/format.h>

#include "daemon/agent/call_host.hpp"
#include "daemon/extensions/specs.hpp"
#include "daemon/images/studio.hpp"
#include "protocol/types/shortening.hpp"
#include "tools/documents/pdf.hpp"
#include "tools/files/folder.hpp"
#include "tools/files/plan.hpp"
#include "tools/files/title.hpp"
#include "tools/images/media.hpp"
#include "tools/images/ocr.hpp"

namespace tenon::images {
namespace {

using tools::Picture;

constexpr int page_side = 2000, page_side_for_ocr = 3000;
constexpr int max_ocr_pages = 10;

std::string format_of(const std::string& file) {
  const std::string ending = lowercase(fs::path(file).extension().native());
  if (ending == ".jpg" || ending == ".jpeg") return "jpeg";
  if (ending == ".png" || ending == ".webp") return ending.substr(1);
  throw BadInput("output: expected a name that ends in .png, .jpg or .webp");
}

bool is_drawn(const ImageTool& call) {
  return call.action == Action::generate || call.action == Action::remove_background;
}

bool wants_transparency(const ImageTool& call) {
  return call.action == Action::remove_background || call.transparent->value_or(false);
}

Picture transformed(Picture picture, const ImageTool& call) {
  if (const auto crop = call.crop->value_or(std::vector<int>()); crop.size() == 4)
    picture = picture.cropped(crop[0], crop[1], crop[2], crop[3]);
  const auto scaled = [](std::int64_t side, std::int64_t to, std::int64_t from) {
    return std::max<std::int64_t>((side * to + from / 2) / from, 1);
  };
  if (const int width = call.width->value_or(0), height = call.height.value_or(0); width != 0 || height != 0) {
    picture = picture.resized(width != 0 ? width : scaled(picture.width(), height, picture.height()),
                              height != 0 ? height : scaled(picture.height(), width, picture.width()));
  }
  if (const double degrees = call.rotate->value_or(0); degrees != 0) picture = picture.rotated(degrees);
  if (call.flip) picture = picture.oriented({call.flip == Flip::horizontal, call.flip == Flip::vertical});
  return picture;
}

// The call's image or PDF.
class Source {
 public:
  Source(const ImageTool& call, tools::Context& context) : call_(call), context_(context) {
    const fs::path file = context.workspace.resolve(call.path->value_or(""));
    tools::Loaded loaded = tools::load(context.workspace, file);
    if (loaded.kind == tools::Loaded::Kind::missing) tools::throw_missing(context.workspace, file);
    bytes_ = std::move(loaded.bytes);
    if (is_pdf()) pages_ = tools::pdf_page_count(context.runner, bytes_, context.stop);
    if (first_page() > pages_) throw BadInput(fmt::format("there is no page {}: it has {}", first_page(), pages_));
  }

  bool is_pdf() const { return tools::is_pdf(bytes_); }
  int pages() const { return pages_; }
  int first_page() const { return std::max(call_.page->value_or(1), 1); }

  Picture picture(int page, int side = page_side) const {
    if (!is_pdf()) return transformed(Picture::upright(bytes_), call_);
    return transformed(Picture::decode(tools::pdf_page_image(context_.runner, bytes_, page, side, context_.stop)),
                       call_);
  }
  Picture picture() const { return picture(first_page()); }

 private:
  const ImageTool& call_;
  tools::Context& context_;
  std::string bytes_;
  int pages_ = 1;
};

ToolResult shown(std::string words, std::string_view image) {
  ToolResult result = ToolResult::ok(std::move(words));
  result.content.emplace_back(tools::admit_media(image));
  return result;
}

ToolResult view(const Source& source) {
  const Picture picture = source.picture();
  const std::string page = source.is_pdf() ? fmt::format("Page {} of {}, ", source.first_page(), source.pages()) : "";
  return shown(
      fmt::format("{}{}x{} pixels.", page, picture.width(), picture.height()),
      picture.encode(std::int64_t{picture.width()} * picture.height() > 8'000'000 ? "image/jpeg" : "image/png"));
}

ToolResult read_text(const Source& source, const ImageTool& call, tools::Context& context) {
  const bool in_pixels = *call.crop || *call.width || call.height;  // Of the page as view shows it.
  const int first = source.first_page(), last = std::min(source.pages(), first + max_ocr_pages - 1);
  std::string text;
  int page = first;
  for (; page <= last && text.size() < context.output_limit / 2; ++page) {
    const std::string words =
        tools::recognize(context.runner, source.picture(page, in_pixels ? page_side : page_side_for_ocr),
                         call.language->value_or(""), context.stop);
    if (source.is_pdf()) text += fmt::format("[Page {} of {}]\n", page, source.pages());
    text += (words.empty() ? "[No text was found.]" : words) + '\n';
  }
  if (text.size() > context.output_limit)
    text = std::string(first_words(text, context.output_limit)) + "\n[Cut. Crop it to read the rest.]\n";
  if (page <= source.pages()) text += fmt::format("[Go on with page={}.]", page);
  return ToolResult::ok(std::string(trim(text)));
}

// What the file holds now. It is looked at first, as an image model is paid for.
tools::FileChange change_of_output(const ImageTool& call, const tools::Workspace& workspace) {
  tools::FileChange change{workspace.resolve(call.output->value_or(""))};
  tools::Loaded old = tools::load(workspace, change.path);
  if (old.kind == tools::Loaded::Kind::missing) return change;
  if (old.kind == tools::Loaded::Kind::folder || !call.overwrite->value_or(false))
    throw Error(workspace.display(change.path) + " exists. Choose another name, or set overwrite.");
  tools::check_writable(change.path);
  change.before = std::move(old.bytes);
  return change;
}

ToolResult save(const ImageTool& call, tools::Context& context) {
  const agent::CallHost& host = agent::CallHost::of(context);
  if (const extensions::AgentSpec* agent = host.rules.agent; agent != nullptr && !agent->may_use("write"))
    throw Error(fmt::format("Refused: the agent \"{}\" may write no file.", agent->name));
  const std::string path = call.path->value_or(""), format = format_of(call.output->value_or(""));
  std::array changes{change_of_output(call, context.workspace)};
  std::optional<Picture> source;
  if (!path.empty()) {
    host.authorize({{ToolKind::read, tools::title_of("Read", path), {path}}}, context);
    source = Source(call, context).picture();
  }

  std::string bytes;
  if (is_drawn(call)) {
    providers::ImageWish wish{call.prompt.value_or(""), {}, *call.shape, wants_transparency(call), format};
    if (call.action == Action::remove_background)
      wish.prompt.insert(0, "Remove the background, and keep the subject exactly as it is. ");
    if (source) wish.source = tools::admit_media(source->encode("image/png"));
    bytes = draw(wish, path, context);  // They are saved as they came, with any marks of where they are from.
  } else if (source) {
    bytes = source->encode("image/" + format);
  }

  const Picture made = Picture::decode(bytes);
  std::string words = fmt::format("Wrote {}: {}x{} pixels, {} bytes.", context.workspace.display(changes[0].path),
                                  made.width(), made.height(), bytes.size());
  if (!tools::image_type(bytes).ends_with(format))
    words += fmt::format(" The model made {}, whatever the name says.", tools::image_type(bytes));
  if (is_drawn(call) && wants_transparency(call) && made.is_opaque()) words += " But no part of it is transparent.";
  ToolResult result = shown(std::move(words), bytes);
  changes[0].after = std::move(bytes);
  const tools::FileLocks lock(std::array{changes[0].path});
  tools::commit(changes, context.workspace.options().umask, context.workspace.witness);
  return result;
}

}  // namespace

tools::Intent ImageTool::intent() const {
  const std::string source = path->value_or(""), target = output->value_or("");
  if (action != Action::generate) tools::check_file_path(source);
  if (const std::size_t count = crop->value_or(std::vector<int>()).size(); count != 0 && count != 4)
    throw BadInput("crop: expected x, y, width and height");
  if (action == Action::view || action == Action::ocr) {
    if (!target.empty()) throw BadInput(fmt::format("{} writes no output", name_of(action)));
    return {ToolKind::read, tools::title_of(action == Action::view ? "View" : "Read the text in", source), {source}};
  }
  if (format_of(target) == "jpeg" && is_drawn(*this) && wants_transparency(*this))
    throw BadInput("output: a JPEG has no transparency");
  if (action == Action::generate && trim(prompt.value_or("")).empty()) throw BadInput("prompt is missing");
  return {ToolKind::edit,
          tools::title_of("Write the image", source.empty() ? target : target + " from " + source),
          {target}};
}

ToolResult ImageTool::run(tools::Context& context) const {
  if (action == Action::view) return view(Source(*this, context));
  return action == Action::ocr ? read_text(Source(*this, context), *this, context) : save(*this, context);
}

}  // namespace tenon::images
