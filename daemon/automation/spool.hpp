#pragma once

#include "daemon/automation/batch_file.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::automation {

// The daemon's copy of a batch file, so that a long one takes no memory. It has no name. All here blocks.
class Spool {
 public:
  explicit Spool(const fs::path& folder);

  static void check_size(std::size_t bytes);  // Throws BadInput past the limit, as does `append`.
  void append(std::string_view bytes);
  void finish();  // Makes UTF-8 of what a byte-order mark says is UTF-16.

  BatchReader::Source source() const;

 private:
  Fd file_;
  std::size_t size_ = 0;
};

}  // namespace tenon::automation
