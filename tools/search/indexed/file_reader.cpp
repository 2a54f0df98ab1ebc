#include "tools/search/indexed/file_reader.hpp"

#include <algorithm>
#include <cerrno>

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t ripgrep_block = 64 << 10;  // It gives up on a file at the first block with a NUL.

bool is_marked_utf16(std::string_view bytes) { return bytes.starts_with("\xFF\xFE") || bytes.starts_with("\xFE\xFF"); }

bool is_utf16_text(std::string_view marked) {
  for (std::size_t at = 0; at + 1 < marked.size(); at += 2) {
    if (marked[at] == '\0' && marked[at + 1] == '\0') return false;
  }
  return marked.size() > 2;
}

std::string_view before_binary(std::string_view text) {
  const std::size_t nul = text.find('\0');
  return nul == npos ? text : text.substr(0, text.substr(0, nul - nul % ripgrep_block).rfind('\n') + 1);
}

}  // namespace

FileReader::FileReader(const Workspace& workspace, fs::path folder)
    : workspace_(workspace),
      folder_(std::move(folder)),
      opened_folder_(::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC)) {}

FileReader::Text FileReader::read(const std::string& path, std::size_t most) {
  const int opened =
      ::openat(opened_folder_.get(), path.c_str(), O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
  const int error = errno;
  file_ = Fd(opened);
  if (!file_) return {.error = error == ENOENT || error == ENOTDIR || error == ELOOP ? 0 : error};
  struct stat status{};
  if (::fstat(file_.get(), &status) != 0 || !S_ISREG(status.st_mode)) return {};
  Text text{.stamp = Stamp::of(status), .has_other_names = status.st_nlink > 1};

  const auto size = static_cast<std::size_t>(status.st_size);
  size_ = 0;
  if (!fill(std::min(size, ripgrep_block))) return {.error = errno};
  const std::string_view start(buffer_.get(), size_);
  const bool is_utf16 = is_marked_utf16(start);
  if (!is_utf16 && start.find('\0') != npos) return text;
  text.too_large = size > (is_utf16 ? max_file_size : most);
  if (text.too_large) return text;
  if (!fill(size)) return {.error = errno};
  const std::string_view bytes(buffer_.get(), size_);
  text.bytes = before_binary(is_utf16 ? decoded(path, bytes) : without_bom(bytes));
  // ripgrep mends damaged UTF-16, such as a log that ends within a character.
  if (is_utf16 && (text.bytes.empty() || is_marked_utf16(text.bytes)) && is_utf16_text(bytes))
    return {.stamp = text.stamp, .too_large = true};
  return text;
}

std::string_view FileReader::decoded(const std::string& path, std::string_view bytes) try {
  const TextFile file(workspace_, folder_ / path, bytes);
  if (file.encoding().starts_with("UTF-32")) return {};  // It is binary to ripgrep.
  return decoded_ = file.text();
} catch (const Error&) {
  return {};  // Binary.
}

bool FileReader::any_block(std::size_t overlap, const std::function<bool(std::string_view)>& test) {
  if (is_marked_utf16({buffer_.get(), size_})) throw Error("it is too large to decode");
  while (size_ > overlap) {
    if (test({buffer_.get(), size_})) return true;
    std::copy(buffer_.get() + size_ - overlap, buffer_.get() + size_, buffer_.get());
    size_ = overlap;
    if (!fill(4 * ripgrep_block)) throw_errno("cannot read on");
  }
  return false;
}

bool FileReader::fill(std::size_t size) {
  if (size > capacity_) {
    const std::size_t capacity = std::max({size, std::min(2 * capacity_, max_file_size), ripgrep_block});
    auto larger = std::make_unique_for_overwrite<char[]>(capacity);
    std::copy_n(buffer_.get(), size_, larger.get());
    buffer_ = std::move(larger);
    capacity_ = capacity;
  }
  while (size_ < size) {
    const ssize_t count = ::read(file_.get(), buffer_.get() + size_, size - size_);
    if (count <= 0) return count == 0;
    size_ += count;
  }
  return true;
}

bool lines_end_in_cr(std::string_view text) { return text.find('\n') == npos && text.find('\r') != npos; }

}  // namespace tenon::tools
