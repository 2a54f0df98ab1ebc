#include "protocol/types/text.hpp"

#include <algorithm>
#include <cstdint>

#include <boost/beast/core/detail/base64.hpp>
#include <fmt/format.h>
#include <unistd.h>
#include <utf8proc.h>
#include <xxhash.h>

#include "protocol/types/error.hpp"

namespace tenon {
namespace {

namespace base64 = boost::beast::detail::base64;

constexpr std::string_view replacement = "\xEF\xBF\xBD";

bool continues(char byte) { return (byte & 0xC0) == 0x80; }

// The length of the valid UTF-8 that `bytes` starts with.
std::size_t valid_length(std::string_view bytes) {
  const auto* data = reinterpret_cast<const utf8proc_uint8_t*>(bytes.data());
  std::size_t at = 0;
  while (at < bytes.size()) {
    utf8proc_int32_t code = 0;
    const auto size = data[at] < 0x80 ? 1 : utf8proc_iterate(data + at, std::ssize(bytes.substr(at)), &code);
    if (size < 0) break;
    at += size;
  }
  return at;
}

// The length of the escape sequence that `text` starts with. A broken one ends early, so it never hides a line.
std::size_t escape_length(std::string_view text) {
  const auto skip = [&](std::size_t at, char low, char high) {
    while (at < text.size() && text[at] >= low && text[at] <= high) ++at;
    return at;
  };
  if (text.size() < 2) return 1;
  if (std::string_view("]PX^_").find(text[1]) != std::string_view::npos) {
    const std::size_t end = text.find_first_of("\a\x1B\n", 2);
    return end == std::string_view::npos || text[end] == '\n' ? 2 : end;
  }
  const std::size_t last = text[1] == '[' ? skip(2, ' ', '?') : skip(1, ' ', '/');
  return last < text.size() && text[last] >= '0' && text[last] <= '~' ? last + 1 : last;
}

}  // namespace

bool is_utf8(std::string_view bytes) { return valid_length(bytes) == bytes.size(); }

void require_utf8(std::string_view bytes) {
  const std::string_view valid = bytes.substr(0, valid_length(bytes));
  if (valid.size() == bytes.size()) return;
  throw BadInput(
      fmt::format("line {} is not UTF-8; save the text in that encoding", 1 + std::ranges::count(valid, '\n')));
}

std::string to_utf8(std::string bytes) {
  if (is_utf8(bytes)) return bytes;
  std::string text;
  for (std::string_view rest = bytes;;) {
    const std::size_t valid = valid_length(rest);
    text += rest.substr(0, valid);
    if (valid == rest.size()) return text;
    text += replacement;
    rest.remove_prefix(valid + 1);
  }
}

std::string printable(std::string_view bytes) {
  const std::string valid = to_utf8(std::string(bytes));
  std::string text;
  text.reserve(valid.size());
  for (std::string_view rest = valid; !rest.empty();) {
    const auto byte = static_cast<unsigned char>(rest[0]);
    std::size_t length = 1;
    if (byte == 0x1B) {
      length = escape_length(rest);
    } else if (byte == 0xC2 && static_cast<unsigned char>(rest[1]) < 0xA0) {
      length = 2;  // A C1 control.
    } else if (byte == '\r') {
      if (!rest.starts_with("\r\n")) text += '\n';  // Or it would hide what stands before it.
    } else if ((byte >= ' ' && byte != 0x7F) || byte == '\n' || byte == '\t') {
      text += rest[0];
    }
    rest.remove_prefix(length);
  }
  return text;
}

std::string_view head(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  for (int step = 0; step < 3 && bytes > 0 && continues(text[bytes]); ++step) --bytes;
  return text.substr(0, bytes);
}

std::string_view tail(std::string_view text, std::size_t bytes) {
  if (text.size() <= bytes) return text;
  text.remove_prefix(text.size() - bytes);
  for (int step = 0; step < 3 && !text.empty() && continues(text[0]); ++step) text.remove_prefix(1);
  return text;
}

std::string summary(std::string_view text, std::size_t bytes) {
  text = trim(text);
  const std::string_view line = head(text.substr(0, text.find_first_of("\r\n")), bytes);
  return printable(line) + (line.size() < text.size() ? "…" : "");
}

std::string_view trim(std::string_view text) {
  constexpr std::string_view space = " \t\r\n";
  text.remove_prefix(std::min(text.find_first_not_of(space), text.size()));
  return text.substr(0, text.find_last_not_of(space) + 1);
}

std::string_view without_bom(std::string_view text) { return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0); }

std::string lowercase(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) {
    if (c >= 'A' && c <= 'Z') c += 'a' - 'A';
  }
  return lower;
}

std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(line.size() + 1, text.size()));
  return line;
}

std::string counted(std::size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string to_base64(std::string_view bytes) {
  std::string text(base64::encoded_size(bytes.size()), '\0');
  base64::encode(text.data(), bytes.data(), bytes.size());
  return text;
}

std::string from_base64(std::string_view text) {
  std::string bytes(base64::decoded_size(text.size()) + 3, '\0');
  const auto [written, read] = base64::decode(bytes.data(), text.data(), text.size());
  if (text.find_first_not_of('=', read) != std::string_view::npos) throw BadInput("not valid base64");
  bytes.resize(written);
  return bytes;
}

std::string fingerprint(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

std::string random_id() {
  std::uint64_t bits = 0;
  if (::getentropy(&bits, sizeof bits) != 0) throw_errno("cannot get random bytes");
  return fmt::format("{:016x}", bits);
}

}  // namespace tenon
