#include "tools/images/media.hpp"

#include <random>

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include "file_fixture.hpp"
#include "protocol/types/text.hpp"

namespace tenon::test {
namespace {

using P24_BadImages = FileTest;
using tools::admit_media;

std::string image(int width, int height, bool jpeg = false, bool noise = false) {
  std::vector<unsigned char> pixels(std::size_t{3} * width * height, 128);
  if (noise) std::ranges::generate(pixels, std::mt19937(1));
  std::string bytes;
  const auto append = [](void* to, void* data, int size) {
    static_cast<std::string*>(to)->append(static_cast<char*>(data), size);
  };
  if (jpeg) stbi_write_jpg_to_func(append, &bytes, width, height, 3, pixels.data(), 90);
  if (!jpeg) stbi_write_png_to_func(append, &bytes, width, height, 3, pixels.data(), 0);
  return bytes;
}

std::pair<int, int> size_of(const Media& media) {
  const std::string bytes = from_base64(media.data);
  std::pair size(0, 0);
  stbi_info_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &size.first,
                        &size.second, nullptr);
  return size;
}

std::string claiming_size(std::string png, std::uint16_t side) {
  const std::string number{0, 0, static_cast<char>(side >> 8), static_cast<char>(side)};
  return png.replace(16, 8, number + number);
}

TEST_F(P24_BadImages, APhotoIsStoodUpright) {
  constexpr int wide = 64, high = 32;
  std::vector<unsigned char> pixels(std::size_t{wide} * high);  // White in the top left quarter, as it is stored.
  for (int y = 0; y < high / 2; ++y) std::fill_n(&pixels[y * wide], wide / 2, 255);
  std::string jpeg;
  stbi_write_jpg_to_func(
      [](void* to, void* data, int size) { static_cast<std::string*>(to)->append(static_cast<char*>(data), size); },
      &jpeg, wide, high, 1, pixels.data(), 90);
  // The quarter where EXIF has the first stored pixel appear, in reading order, for each code.
  for (const auto& [code, quarter] :
       std::map<char, int>{{1, 0}, {2, 1}, {3, 3}, {4, 2}, {5, 0}, {6, 1}, {7, 3}, {8, 2}}) {
    for (const std::string& tiff :
         {std::string{'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 18, 0, 3, 0, 0, 0, 1, 0, code, 0, 0},
          std::string{'I', 'I', 42, 0, 8, 0, 0, 0, 1, 0, 18, 1, 3, 0, 1, 0, 0, 0, code, 0, 0, 0}}) {
      const std::string segment = std::string{'\xFF', '\xE1', 0, 30, 'E', 'x', 'i', 'f', 0, 0} + tiff;
      const std::string bytes = from_base64(admit_media(std::string(jpeg).insert(2, segment)).data);
      int width = 0, height = 0;
      const std::unique_ptr<stbi_uc[], void (*)(void*)> grey(
          stbi_load_from_memory(reinterpret_cast<const stbi_uc*>(bytes.data()), static_cast<int>(bytes.size()), &width,
                                &height, nullptr, 1),
          stbi_image_free);
      ASSERT_EQ(std::pair(width, height), code < 5 ? std::pair(wide, high) : std::pair(high, wide));
      for (int each = 0; each < 4; ++each) {
        const int x = width / 4 + each % 2 * width / 2, y = height / 4 + each / 2 * height / 2;
        EXPECT_EQ(grey[y * width + x] > 128, each == quarter) << "code " << int{code};
      }
    }
  }
}

TEST_F(P24_BadImages, GoodOnesPassUnchangedWhateverTheirName) {
  const std::pair<std::string, std::string> samples[] = {
      {"image/png", image(8, 8)},
      {"image/jpeg", image(8, 8, true)},
      {"image/gif", from_base64("R0lGODlhAQABAIAAAAAAAP///ywAAAAAAQABAAACAkQBADs=")},
      {"image/webp", from_base64("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")}};
  for (const auto& [mime, bytes] : samples) {
    dir.write("f.txt", bytes);
    const ToolResult result = call("read", {{"path", "f.txt"}});
    EXPECT_EQ(to_json(std::get<Media>(result.content.at(1))), to_json(Media{mime, to_base64(bytes)}));
    EXPECT_THROW(admit_media(bytes.substr(0, bytes.size() / 2)), BadInput) << mime;
  }
}

TEST_F(P24_BadImages, LargeOnesAreShrunk) {
  EXPECT_EQ(size_of(admit_media(image(9000, 200))), std::pair(2000, 44));
  EXPECT_EQ(size_of(admit_media(image(1, 5000, true))), std::pair(1, 2000));
  const Media heavy = admit_media(image(1200, 1200, false, true));
  EXPECT_EQ(heavy.mime, "image/jpeg");
  EXPECT_LE(heavy.data.size(), 9 << 19);
  EXPECT_LT(admit_media(image(8, 8) + std::string(20 << 20, '\0')).data.size(), 1000);
}

TEST_F(P24_BadImages, FakesAreTurnedAway) {
  dir.write("x.png", "GIF89a is a format\n");
  EXPECT_EQ(ok("read", {{"path", "x.png"}}), "1|GIF89a is a format");
  dir.write("x.png", "\x89PNG\r\n\x1A\nhello");
  EXPECT_THAT(fails("read", {{"path", "x.png"}}), HasSubstr("damaged"));
  for (const char* bytes : {"", "hello", "GIF89a is a format", "%PDF-1.7\n"})
    EXPECT_THROW(admit_media(bytes), BadInput);
}

TEST_F(P24_BadImages, BombsAreTurnedAway) {
  dir.write("x.png", claiming_size(image(8, 8), 15'000));
  EXPECT_THAT(fails("read", {{"path", "x.png"}}), HasSubstr("15000x15000"));
  EXPECT_THROW(admit_media(claiming_size(image(3000, 3000), 1)), BadInput);
}

TEST_F(P24_BadImages, PdfsPassUpTo20Megabytes) {
  EXPECT_EQ(admit_media("%PDF-1.7\n%%EOF\n").mime, "application/pdf");
  EXPECT_THROW(admit_media("%PDF-1.7\n" + std::string(20 << 20, ' ') + "%%EOF\n"), BadInput);
}

}  // namespace
}  // namespace tenon::test
