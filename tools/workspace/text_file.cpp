#include "tools/workspace/text_file.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <memory>

#include <editorconfig/editorconfig.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <iconv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/replace.hpp"

namespace tenon::tools {
namespace {

using namespace std::string_view_literals;

struct Mark {
  std::string_view bytes;
  const char* encoding;
};

constexpr auto marks = std::to_array<Mark>({
    {"\xEF\xBB\xBF", "UTF-8"},
    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
    {"\xFF\xFE", "UTF-16LE"},
    {"\xFE\xFF", "UTF-16BE"},
});

// As git decides it.
bool looks_binary(std::string_view text) { return text.substr(0, 8000).find('\0') != std::string_view::npos; }

struct Converted {
  std::string bytes;
  std::string_view rest;  // From the first character that could not be converted.
};

Converted convert(std::string_view input, const std::string& from, const std::string& to) {
  iconv_t opened = ::iconv_open(to.c_str(), from.c_str());
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return {"", input};
  const std::unique_ptr<std::remove_pointer_t<iconv_t>, int (*)(iconv_t)> converter(opened, ::iconv_close);
  std::string output(input.size() * 4 + 16, '\0');
  char *in = const_cast<char*>(input.data()), *out = output.data();
  std::size_t in_left = input.size(), out_left = output.size();
  ::iconv(converter.get(), &in, &in_left, &out, &out_left);
  ::iconv(converter.get(), nullptr, nullptr, &out, &out_left);
  output.resize(output.size() - out_left);
  return {std::move(output), {in, in_left}};
}

// Without a suffix such as //TRANSLIT, which would let iconv write stand-ins.
std::string strict(std::string_view encoding) { return lowercase(encoding.substr(0, encoding.find('/'))); }

// Empty if none is named.
std::string editorconfig_charset(const fs::path& path) {
  static std::mutex mutex;  // The library has global state.
  const std::scoped_lock lock(mutex);
  const std::unique_ptr<void, int (*)(void*)> handle(editorconfig_handle_init(), editorconfig_handle_destroy);
  if (!handle || editorconfig_parse(path.c_str(), handle.get()) != 0) return "";
  for (int n = 0; n < editorconfig_handle_get_name_value_count(handle.get()); ++n) {
    const char *name = nullptr, *value = nullptr;
    editorconfig_handle_get_name_value(handle.get(), n, &name, &value);
    if (name == "charset"sv && strict(value) != "unset") return strict(value);
  }
  return "";
}

}  // namespace

bool is_ascii(std::string_view text) {
  unsigned char all = 0;
  for (const unsigned char byte : text) all |= byte;  // With no early end, the compiler takes many at once.
  return all < 0x80;
}

bool is_encoding(std::string_view name) {
  return !strict(name).empty() && convert("a", "UTF-8", strict(name)).rest.empty();
}

Loaded load(const Workspace& workspace, const fs::path& resolved) {
  const auto name = [&] { return workspace.display(resolved); };
  struct stat status{};
  if (::stat(resolved.c_str(), &status) != 0) {
    if (errno == ENOENT || errno == ENOTDIR) return {};
    throw_errno("Cannot read " + name());
  }
  if (S_ISDIR(status.st_mode)) return {Loaded::Kind::folder};
  if (!S_ISREG(status.st_mode)) throw Error(name() + " is not a regular file, but a pipe, socket or device.");
  if (std::cmp_greater(status.st_size, max_file_size)) {
    throw Error(fmt::format("{} has {} bytes, over the limit of {} MiB. Use grep, or bash with sed -n or tail.", name(),
                            status.st_size, max_file_size >> 20));
  }

  const Fd file(::open(resolved.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY));
  std::string bytes(status.st_size + 1, '\0');  // The spare byte shows that one call read it all.
  const ssize_t count = file ? ::read(file.get(), bytes.data(), bytes.size()) : -1;
  if (count < 0) throw_errno("Cannot read " + name());
  bytes.resize(count);
  if (count != status.st_size) bytes += read_all(file.get(), name(), max_file_size);
  return {Loaded::Kind::file, std::move(bytes)};
}

TextFile::TextFile(const Workspace& workspace, fs::path resolved, std::string_view bytes)
    : workspace_(&workspace), path_(std::move(resolved)) {
  const auto* mark = std::ranges::find_if(marks, [&](const Mark& each) { return bytes.starts_with(each.bytes); });
  if (mark != marks.end()) {
    mark_ = mark->bytes;
    bytes.remove_prefix(mark_.size());
    encoding_known_ = decode_as(mark->encoding, bytes);
  } else if (looks_binary(bytes) || !is_utf8(bytes)) {
    const std::string charset = editorconfig_charset(path_);
    const bool named = !charset.empty() && !charset.starts_with("utf-8");  // These bytes are no UTF-8 text.
    encoding_known_ = decode_as(named ? charset : strict(workspace.options().encoding), bytes);
  }
  if (encoding_.empty()) text_ = bytes;
  if (looks_binary(text_)) {
    throw Error(fmt::format("{} is a binary file of {} bytes. Use bash for it, with file, xxd or pdftotext, say.",
                            workspace.display(path_), mark_.size() + bytes.size()));
  }
  lone_cr_ = text_.find('\n') == std::string::npos && text_.find('\r') != std::string::npos;
  if (lone_cr_) std::ranges::replace(text_, '\r', '\n');
}

bool TextFile::decode_as(const std::string& encoding, std::string_view bytes) {
  if (encoding.empty()) return false;
  std::string text = convert(bytes, encoding, "UTF-8").bytes;
  if (convert(text, "UTF-8", encoding).bytes != bytes) return false;  // Saving would change what was not edited.
  text_ = std::move(text);
  encoding_ = encoding;
  return true;
}

void TextFile::check_addition(std::string_view addition) const {
  if (encoding_known_ || is_ascii(addition)) return;
  throw Error(fmt::format("{} is not UTF-8 and its encoding is unknown, so new text must be ASCII. {}",
                          workspace_->display(path_), name_the_encoding));
}

std::string TextFile::encode(std::string text) const {
  if (!mark_.empty() && without_bom(text_) == text_) text = std::string(without_bom(text));
  if (lone_cr_) {
    text = with_lf(text);
    std::ranges::replace(text, '\n', '\r');
  }
  std::string encoding = encoding_;
  if (encoding.empty() && !is_ascii(text) && is_ascii(text_)) {
    // ASCII is a part of most encodings, so only now does it matter which one this file has.
    if (std::string charset = editorconfig_charset(path_); !charset.starts_with("utf-")) encoding = std::move(charset);
  }
  if (encoding.empty()) return text.insert(0, mark_);

  const auto [bytes, rest] = convert(text, "UTF-8", encoding);
  if (rest.empty()) return std::string(mark_) + bytes;
  throw Error(fmt::format("{} is in {}, in which the first character of \"{}\" cannot be written. Use another one.",
                          workspace_->display(path_), encoding, summary(rest, 20)));
}

}  // namespace tenon::tools
