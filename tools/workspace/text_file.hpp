// From a file's bytes to text and back, so that whatever is not edited keeps its bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/workspace/workspace.hpp"

namespace tenon::tools {

inline constexpr std::size_t max_file_size = std::size_t{32} << 20;

struct Loaded {
  enum class Kind : char { missing, folder, file } kind = Kind::missing;
  std::string bytes;
};

// Throws Error, without opening it, for a pipe, a device or a file past max_file_size.
Loaded load(const Workspace& workspace, const fs::path& resolved);

// The encoding comes from a byte-order mark, valid UTF-8, .editorconfig or the workspace, in this order: no guesses.
class TextFile {
 public:
  // Throws Error for a binary file. The workspace must outlive it.
  TextFile(const Workspace& workspace, fs::path resolved, std::string_view bytes);

  // UTF-8 without a mark, or the bytes themselves where the encoding is unknown. CRLF stays; CR alone becomes LF.
  const std::string& text() const { return text_; }
  const std::string& encoding() const { return encoding_; }  // In small letters, if it was named.
  bool encoding_known() const { return encoding_known_; }

  // Throws Error if `addition` cannot be stored because the encoding is unknown.
  void check_addition(std::string_view addition) const;

  // The bytes of this file with another text. Throws Error for a character that its encoding lacks.
  std::string encode(std::string text) const;

 private:
  bool decode_as(const std::string& encoding, std::string_view bytes);

  const Workspace* workspace_;
  fs::path path_;
  std::string text_;
  std::string_view mark_;
  std::string encoding_;  // Empty where text and bytes are the same.
  bool encoding_known_ = true;
  bool lone_cr_ = false;
};

bool is_ascii(std::string_view text);
bool is_encoding(std::string_view name);

// What to tell the model about a file whose encoding is unknown.
inline constexpr std::string_view name_the_encoding =
    "Name its encoding as `charset` in .editorconfig, or in the `encoding` setting.";

}  // namespace tenon::tools
