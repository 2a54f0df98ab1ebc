#include "tools/images/ocr.hpp"

#include <algorithm>
#include <numeric>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/documents/converter.hpp"
#include "tools/images/page_layout.hpp"

namespace tenon::tools {
namespace {

// Dark on light, as tesseract reads best.
class Sheet {
 public:
  explicit Sheet(const Picture& picture) : width_(picture.width()), height_(picture.height()) {
    const std::string colours = picture.on_white();
    const auto* pixel = reinterpret_cast<const unsigned char*>(colours.data());
    grey_.resize(colours.size() / 3);
    std::size_t sum = 0;
    for (unsigned char& grey : grey_) {
      sum += grey = (3 * pixel[0] + 6 * pixel[1] + pixel[2]) / 10;
      pixel += 3;
    }
    if (sum < grey_.size() * 128) std::ranges::transform(grey_, grey_.begin(), std::bit_not<unsigned char>());
  }

  // Tesseract takes a table's lines for letters, and drops the words beside them. Returns the upright ones.
  std::vector<Box> rub_out_lines() {
    std::vector<unsigned char> clean = grey_;
    rub_out(false, clean);
    std::vector<Box> upright = rub_out(true, clean);
    grey_ = std::move(clean);
    return upright;
  }

  std::string as_pgm() const {
    return fmt::format("P5 {} {} 255\n", width_, height_).append(grey_.begin(), grey_.end());
  }

 private:
  // A line is long, and darker than what lies a few pixels to either side of it, but for where others cross it.
  // An upright one must meet a level one, or it may be the stem of a large letter.
  std::vector<Box> rub_out(bool upright, std::vector<unsigned char>& clean) const {
    constexpr int reach = 7, contrast = 20;
    const int length = upright ? height_ : width_, breadth = upright ? width_ : height_, shortest = upright ? 50 : 120;
    const std::ptrdiff_t step = upright ? width_ : 1, aside = upright ? 1 : width_;
    std::vector<Box> found;
    for (int lane = 0; lane < breadth && breadth > 2 * reach; ++lane) {
      const std::ptrdiff_t before = (lane >= reach ? -reach : reach) * aside;
      const std::ptrdiff_t after = (lane + reach < breadth ? reach : -reach) * aside;
      for (int at = 0, start = 0, thin = 0, met = -2 * reach; at <= length; ++at) {
        if (const std::ptrdiff_t n = lane * aside + at * step; at < length) {
          const bool is_thin = std::min(grey_[n + before], grey_[n + after]) - grey_[n] > contrast;
          const bool is_crossing = thin > 0 && grey_[n] <= grey_[n - step] + 4 && at - start < thin * 5 / 4 + reach;
          thin += static_cast<int>(is_thin);
          if (clean[n + before] != grey_[n + before] || clean[n + after] != grey_[n + after]) met = at;
          if (is_thin || is_crossing) continue;
        }
        if (thin >= shortest && (!upright || met > start - reach)) {
          for (std::ptrdiff_t n = lane * aside + start * step; n < lane * aside + at * step; n += step)
            clean[n] = std::max(clean[n + before], clean[n + after]);
          found.push_back({lane, start, lane + 1, at});
        }
        start = at + 1;
        thin = 0;
      }
    }
    return found;
  }

  int width_, height_;
  std::vector<unsigned char> grey_;
};

// The letters of a screen are too small as they are.
Sheet enlarged(const Picture& picture) {
  const std::int64_t width = picture.width(), height = picture.height();
  const bool is_small = width * height <= 2'500'000 && std::max(width, height) < 8000;
  return is_small ? Sheet(picture.resized(2 * width, 2 * height)) : Sheet(picture);
}

}  // namespace

std::string recognize(Runner& runner, const Picture& picture, const std::string& language,
                      const std::stop_token& stop) {
  Converter tesseract{"tesseract", "tesseract-ocr", {"-", "-", "-c", "tessedit_create_tsv=1"}};
  if (!language.empty()) {
    const std::string known = convert(runner, {tesseract.program, tesseract.package, {"--list-langs"}}, "", stop);
    for (std::size_t at = 0, end = 0; at <= language.size(); at = end + 1) {
      end = std::min(language.find('+', at), language.size());
      const std::string one = language.substr(at, end - at);
      if (known.find('\n' + one + '\n') != npos) continue;
      throw Error(
          fmt::format("tesseract lacks the language {0}: install the package tesseract-ocr-{0}", summary(one, 20)));
    }
    tesseract.arguments.insert(tesseract.arguments.end(), {"-l", language});
  }
  Sheet sheet = enlarged(picture);
  const std::vector<Box> lines = sheet.rub_out_lines();
  const auto read_as = [&, pgm = sheet.as_pgm()](const char* layout) {
    Converter told = tesseract;
    told.arguments.insert(told.arguments.end(), {"--psm", layout});
    return convert(runner, told, pgm, stop);
  };
  // Read as one block, a table keeps its rows, but a large heading is dropped. Read as a column, it is kept.
  const std::string as_block = read_as("6");
  return laid_out(as_block, read_as("4"), lines);
}

}  // namespace tenon::tools
