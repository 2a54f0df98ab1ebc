// The items of a batch file, read a piece at a time. Nothing here does I/O.
#pragma once

#include <functional>

#include "protocol/types/automation_methods.hpp"

namespace tenon::automation {

inline constexpr std::size_t max_batch_line = std::size_t{4} << 20;

struct BatchItem {
  std::int64_t number = 0;  // Among the lines that are not blank, from 1.
  std::int64_t line = 0;
  json::value id;                    // Of a JSON line that has one.
  std::optional<std::string> input;  // A line of text.
  std::string prompt;
  std::optional<std::string> problem;  // Why it cannot run.

  std::string key() const;  // The same wherever in the file it stands.
};

// Gives the items of the request's shard.
class BatchReader {
 public:
  using Source = std::function<std::string()>;  // The next bytes, or none at the end.

  BatchReader(Source source, const method::RunBatch& request);

  std::optional<BatchItem> next();

 private:
  std::optional<std::string> next_line();
  void read(std::string_view line, BatchItem& item) const;

  Source source_;
  const method::RunBatch& request_;
  std::optional<bool> is_json_;
  bool is_table_ = false;
  std::string buffer_;
  std::size_t used_ = 0;
  bool after_return_ = false;
  std::int64_t lines_ = 0, items_ = 0;
};

}  // namespace tenon::automation
