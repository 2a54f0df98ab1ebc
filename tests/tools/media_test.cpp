#include "tools/workspace/media.hpp"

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
