#include "daemon/lsp/wire.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>

#include <fmt/format.h>

#include "protocol/rpc/frames.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_header = std::size_t{1} << 20;

// In bytes. Only a character of four takes two units.
std::size_t first_character(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text[0]);
  const std::size_t length = lead < 0xC0 ? 1 : (lead < 0xE0 ? 2 : (lead < 0xF0 ? 3 : 4));
  return length > 1 && length <= text.size() && is_utf8(text.substr(0, length)) ? length : 1;
}

bool is_position(Peek position) {
  return position["line"].value().is_number() && position["character"].value().is_number();
}

bool is_in_name(unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_' || byte == '$' || byte >= 0x80; }

}  // namespace

std::string framed(std::string_view message) {
  return fmt::format("Content-Length: {}\r\n\r\n{}", message.size(), message);
}

std::optional<std::string> Frames::next() {
  constexpr std::string_view field = "content-length:", gap = "\r\n\r\n";
  while (!length_) {
    const std::size_t end = buffer_.find(gap);
    if (std::min(end, buffer_.size() - std::min(buffer_.size(), gap.size())) > max_header)
      throw Error("it does not speak the Language Server Protocol");
    if (end == npos) return std::nullopt;
    const std::string header = lowercase(std::string_view(buffer_).substr(0, end));
    buffer_.erase(0, end + gap.size());
    const std::size_t at = header.rfind(field);
    if (at == npos) continue;
    const std::string_view digits = trim(std::string_view(header).substr(at + field.size()));
    std::size_t length = 0;
    if (std::from_chars(digits.data(), digits.data() + digits.size(), length).ec != std::errc()) continue;
    if (length > rpc::max_frame_size)
      throw Error(fmt::format("it sent a message of over {} MB", rpc::max_frame_size >> 20));
    length_ = length;
  }
  const std::size_t length = length_.value_or(0);
  if (buffer_.size() < length) return std::nullopt;
  std::string message = buffer_.substr(0, length);
  buffer_.erase(0, length);
  length_.reset();
  return message;
}

std::string uri_of(const fs::path& file) {
  std::string uri = "file://";
  for (const char each : file.native()) {
    const auto byte = static_cast<unsigned char>(each);
    const bool is_plain = std::isalnum(byte) != 0 || std::string_view("/-._~").find(each) != npos;
    uri += is_plain ? std::string(1, each) : fmt::format("%{:02X}", byte);
  }
  return uri;
}

fs::path file_of(std::string_view uri) {
  if (!uri.starts_with("file:///")) return {};
  std::string path;
  for (std::size_t at = std::string_view("file://").size(); at < uri.size(); ++at) {
    unsigned char byte = 0;
    const char* digits = uri.data() + at + 1;
    const bool is_escape =
        uri[at] == '%' && at + 2 < uri.size() && std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    path += is_escape ? static_cast<char>(byte) : uri[at];
    if (is_escape) at += 2;
  }
  return path.find('\0') == npos ? fs::path(path).lexically_normal() : fs::path();
}

std::string for_server(std::string_view text) {
  std::string shown = to_utf8(std::string(text));
  for (std::size_t at = 0; (at = shown.find('\r', at)) != npos; ++at) {
    if (shown[at + 1] != '\n') shown[at] = ' ';
  }
  for (const std::string_view separator : {"\u2028", "\u2029"}) {
    for (std::size_t at = 0; (at = shown.find(separator, at)) != npos;) shown.replace(at, separator.size(), "\u2003");
  }
  return shown;
}

Positions::Positions(std::string_view text) : text_(text) {
  for (std::size_t at = 0; (at = text.find('\n', at)) != npos;) starts_.push_back(++at);
}

std::string_view Positions::line(std::size_t index) const {
  if (index >= lines()) return text_.substr(text_.size());
  if (index + 1 == lines()) return text_.substr(starts_[index]);
  const std::string_view line = text_.substr(starts_[index], starts_[index + 1] - 1 - starts_[index]);
  return line.substr(0, line.size() - (line.ends_with('\r') ? 1 : 0));
}

std::size_t Positions::offset_of(Peek position) const {
  std::string_view rest = line(std::max<std::int64_t>(position["line"].integer(), 0));
  for (std::int64_t units = position["character"].integer(); units > 0 && !rest.empty();) {
    const std::size_t length = first_character(rest);
    units -= length == 4 ? 2 : 1;
    rest.remove_prefix(length);
  }
  return rest.data() - text_.data();
}

json::object Positions::position_of(std::size_t offset) const {
  const auto index = std::ranges::upper_bound(starts_, offset) - starts_.begin() - 1;
  std::int64_t units = 0;
  for (std::size_t at = starts_[index]; at < offset;) {
    const std::size_t length = first_character(text_.substr(at));
    units += length == 4 ? 2 : 1;
    at += length;
  }
  return {{"line", index}, {"character", units}};
}

EditsByFile edits_by_file(Peek workspace_edit) {
  EditsByFile all;
  const auto take = [&](std::string_view uri, const json::array& edits) {
    const fs::path file = file_of(uri);
    if (file.empty()) throw Error("This rename would create or move files. Do that with bash and edit.");
    for (const json::value& edit : edits) all[file].push_back(edit);
  };
  for (const json::value& each : workspace_edit["documentChanges"].items())
    take(Peek(each)["textDocument"]["uri"].text(), Peek(each)["edits"].items());
  if (all.empty()) {
    for (const auto& each : workspace_edit["changes"].members()) take(each.key(), Peek(each.value()).items());
  }
  return all;
}

std::string with_edits(std::string_view text, const json::array& edits) {
  struct Splice {
    std::size_t begin, end;
    std::string_view text;
    bool operator==(const Splice&) const = default;
  };
  const Positions positions(text);
  std::multimap<std::pair<std::size_t, std::size_t>, std::string_view> ordered;  // Insertions keep their order.
  for (const json::value& each : edits) {
    const Peek edit(each), range = edit["range"];
    if (!is_position(range["start"]) || !is_position(range["end"]) || !edit["newText"].value().is_string())
      throw Error("an edit of the language server's has no range or no text");
    ordered.emplace(std::pair(positions.offset_of(range["start"]), positions.offset_of(range["end"])),
                    edit["newText"].text());
  }

  std::string edited;
  Splice last{0, 0, ""};
  for (const auto& [range, replacement] : ordered) {
    const Splice splice{range.first, range.second, replacement};
    if (splice == last && splice.begin < splice.end) continue;  // A name in a macro comes once for each use.
    if (splice.begin < last.end || splice.end < splice.begin) throw Error("the language server's edits overlap");
    edited.append(text.substr(last.end, splice.begin - last.end)).append(splice.text);
    last = splice;
  }
  return edited.append(text.substr(last.end));
}

std::size_t find_word(std::string_view text, std::string_view word, std::size_t from) {
  for (std::size_t at = from; !word.empty() && (at = text.find(word, at)) != npos; ++at) {
    const std::size_t end = at + word.size();
    const bool goes_on = end < text.size() && is_in_name(text[end]) && is_in_name(word.back());
    if (!goes_on && (at == 0 || !is_in_name(text[at - 1]) || !is_in_name(word.front()))) return at;
  }
  return npos;
}

std::string_view last_name(std::string_view symbol) {
  while (!symbol.empty() && !is_in_name(symbol.back())) symbol.remove_suffix(1);
  std::size_t start = symbol.size();
  while (start > 0 && is_in_name(symbol[start - 1])) --start;
  return symbol.substr(start);
}

}  // namespace tenon::lsp
