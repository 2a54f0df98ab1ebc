#include "tools/documents/zip.hpp"

#include <cstdint>

#include <fmt/format.h>
#include <zlib.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

[[noreturn]] void throw_bad_archive() { throw BadInput("its zip archive is damaged or cut short"); }

std::string_view slice(std::string_view bytes, std::size_t at, std::size_t size) {
  if (at > bytes.size() || size > bytes.size() - at) throw_bad_archive();
  return bytes.substr(at, size);
}

std::size_t little_endian(std::string_view bytes, std::size_t at, std::size_t size) {
  std::size_t number = 0;
  const std::string_view digits = slice(bytes, at, size);
  while (size-- > 0) number = number << 8 | static_cast<unsigned char>(digits[size]);
  return number;
}

// Never to more than the size that the archive declares, which may be a lie.
std::string inflated(std::string_view packed, std::size_t size) {
  std::string bytes(size, '\0');
  z_stream stream{};
  stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(packed.data()));
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(bytes.data());
  stream.avail_out = static_cast<uInt>(size);
  const bool is_whole = inflateInit2(&stream, -MAX_WBITS) == Z_OK && inflate(&stream, Z_FINISH) == Z_STREAM_END;
  inflateEnd(&stream);
  if (!is_whole) throw_bad_archive();
  return bytes;
}

// `entry` starts at the file's record in the archive's directory.
std::string unpacked(std::string_view archive, std::string_view entry, std::string_view name, std::size_t limit) {
  const std::size_t size = little_endian(entry, 24, 4), header = little_endian(entry, 42, 4);
  if ((little_endian(entry, 8, 2) & 1) != 0) throw BadInput("it needs a password");
  if (size > limit) {
    throw BadInput(fmt::format("its {} would unpack to {} bytes, over the limit of {} MiB", name, size, limit >> 20));
  }
  const std::size_t start =
      header + 30 + little_endian(archive, header + 26, 2) + little_endian(archive, header + 28, 2);
  const std::string_view packed = slice(archive, start, little_endian(entry, 20, 4));
  const bool is_stored = little_endian(entry, 10, 2) == 0;
  std::string bytes = is_stored ? std::string(packed.substr(0, size)) : inflated(packed, size);
  if (crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size()) != little_endian(entry, 16, 4))
    throw_bad_archive();
  return bytes;
}

}  // namespace

std::optional<std::string> unzip(std::string_view archive, std::string_view name, std::size_t limit) {
  const std::string_view end = slice(archive, archive.rfind("PK\5\6"), 22);
  std::string_view entries = slice(archive, little_endian(end, 16, 4), little_endian(end, 12, 4));
  const std::string wanted = lowercase(name);
  while (!entries.empty()) {
    if (!entries.starts_with("PK\1\2")) throw_bad_archive();
    const std::size_t name_size = little_endian(entries, 28, 2);
    if (lowercase(slice(entries, 46, name_size)) == wanted) return unpacked(archive, entries, name, limit);
    const std::size_t size = 46 + name_size + little_endian(entries, 30, 2) + little_endian(entries, 32, 2);
    entries.remove_prefix(slice(entries, 0, size).size());
  }
  return std::nullopt;
}

}  // namespace tenon::tools
