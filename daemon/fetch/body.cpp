#include "daemon/fetch/body.hpp"

#include <array>
#include <cerrno>
#include <memory>

#include <fmt/format.h>
#include <iconv.h>
#include <zlib.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::fetch {
namespace {

std::string charset_in(std::string_view text, std::string_view key = "charset") {
  const std::string lower = lowercase(text);
  const std::size_t at = lower.find(key);
  const std::size_t equals = at == npos ? npos : lower.find_first_not_of(' ', at + key.size());
  const std::size_t start = equals == npos || lower[equals] != '=' ? npos : lower.find_first_not_of("\"' ", equals + 1);
  if (start == npos) return "";
  return lower.substr(start, lower.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_", start) - start);
}

// That of a <meta> or of an XML declaration.
std::string charset_within(std::string_view bytes, std::string_view content_type) {
  const std::string top = lowercase(bytes.substr(0, 2'048));
  const bool is_html = holds(lowercase(content_type), "html");
  std::string name;
  for (std::size_t at = 0; is_html && name.empty() && (at = top.find("<meta", at)) != npos; ++at)
    name = charset_in(std::string_view(top).substr(at, top.find('>', at) - at));
  if (name.empty() && top.starts_with("<?xml")) name = charset_in(top.substr(0, top.find('>')), "encoding");
  return name.starts_with("utf-16") ? "utf-8" : name;  // Or the tag could not have been read.
}

std::string declared_charset(std::string_view bytes, std::string_view content_type) {
  if (bytes.starts_with("\xEF\xBB\xBF")) return "utf-8";
  if (bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF")) return "utf-16";
  std::string name = charset_in(content_type);
  if (name.empty()) name = charset_within(bytes, content_type);
  // On the web these names stand for their larger relatives.
  if (is_one_of(name, "iso-8859-1 latin1 us-ascii ascii")) return "windows-1252";
  if (is_one_of(name, "gb2312 gbk")) return "gb18030";
  return name == "shift_jis" ? "cp932" : name;
}

}  // namespace

std::string unpacked(std::string bytes, std::string_view encoding) {
  const std::string name = lowercase(trim(encoding));
  if (name.empty() || name == "identity" || bytes.empty()) return bytes;
  if (!is_one_of(name, "gzip x-gzip deflate"))
    throw Error(fmt::format("it is packed as \"{}\", which was not asked for", summary(name, 40)));

  z_stream stream{.next_in = reinterpret_cast<Bytef*>(bytes.data()), .avail_in = static_cast<uInt>(bytes.size())};
  constexpr int gzip_or_zlib = MAX_WBITS + 32;
  if (inflateInit2(&stream, gzip_or_zlib) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  std::string text;
  std::array<char, 65'536> piece;
  for (int status = Z_OK; status != Z_STREAM_END || (stream.avail_in > 0 && *stream.next_in == 0x1F);) {
    if (status == Z_STREAM_END) inflateReset(&stream);  // Another member follows.
    stream.next_out = reinterpret_cast<Bytef*>(piece.data());
    stream.avail_out = piece.size();
    status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END) throw Error("its gzip data is damaged or cut short");
    text.append(piece.data(), piece.size() - stream.avail_out);
    if (text.size() > max_page_size) throw Error("it unpacks to more than 20 MB");
  }
  return text;
}

std::string decoded(std::string_view bytes, std::string_view content_type) {
  const std::string charset = declared_charset(bytes, content_type);
  if (charset.empty() || is_one_of(charset, "utf-8 utf8")) return to_utf8(std::string(without_bom(bytes)));
  iconv_t opened = ::iconv_open("UTF-8", charset.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1)
    throw Error(fmt::format("its character set, {}, is not known here", summary(charset, 40)));
  const std::unique_ptr<void, int (*)(iconv_t)> closer(opened, ::iconv_close);

  std::string text;
  std::array<char, 65'536> piece;
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t left = bytes.size(); left > 0;) {
    char* out = piece.data();
    std::size_t room = piece.size();
    const bool is_stuck = ::iconv(opened, &in, &left, &out, &room) == npos && errno != E2BIG && left > 0;
    text.append(piece.data(), out);
    if (!is_stuck) continue;
    text += "\uFFFD";
    ++in;
    --left;
  }
  return to_utf8(std::move(text));
}

}  // namespace tenon::fetch
