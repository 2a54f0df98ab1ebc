// Reads files as ripgrep does, into one buffer.
#pragma once

#include <functional>

#include "tools/workspace/stamp.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {

// For one thread. What it gives lasts until it reads again.
class FileReader {
 public:
  struct Text {
    std::string_view bytes;  // Without a byte-order mark, UTF-16 as UTF-8, and only what lies well before a NUL.
    int error = 0;           // Why it could not be read. One that is gone is merely empty.
    Stamp stamp;             // From before it was read.
    bool has_other_names = false;
    bool too_large = false;  // Or UTF-16 that cannot be decoded. Then `bytes` is empty.
  };

  FileReader(const Workspace& workspace, fs::path folder);

  // One with more than `most` bytes is too large, unless it must be decoded and is within max_file_size.
  Text read(const std::string& path, std::size_t most = max_file_size);

  // The text of what was just read, in the encoding that is named for it, if any is.
  std::string_view decoded(const std::string& path, std::string_view bytes);

  // For the file that was just found too large. The blocks overlap. Throws Error if it cannot be read so.
  bool any_block(std::size_t overlap, const std::function<bool(std::string_view)>& test);

 private:
  // Until the buffer has `size` bytes, or the file ends. False on an error.
  bool fill(std::size_t size);

  const Workspace& workspace_;
  fs::path folder_;
  Fd opened_folder_, file_;
  std::unique_ptr<char[]> buffer_;
  std::size_t capacity_ = 0, size_ = 0;
  std::string decoded_;
};

bool lines_end_in_cr(std::string_view text);

}  // namespace tenon::tools
