#pragma once

#include <chrono>
#include <condition_variable>

#include "tools/search/indexed/file_list.hpp"

namespace tenon::tools {

// A project's files and their filters, which its index keeps. It is empty until `prepare` is called, and has a thread
// only while that has work. Any worker may use it.
class Catalogue : public std::enable_shared_from_this<Catalogue> {
 public:
  std::size_t max_filter_bytes = std::size_t{256} << 20;

  // Calls `use` with the files as they are now, unless they are not listed yet or cannot be kept current.
  // `root` ends in a slash. What hosts said of them is forgotten if `reading_rules` is given, and differs.
  void with_files(Index& index, const std::string& root, const std::optional<std::string>& reading_rules,
                  const std::function<void(FileList&)>& use);

  // Starts to list the files, and to make the filters that are missing if any call so far wanted them.
  void prepare(const std::shared_ptr<Index>& index, const std::string& root, bool with_filters);
  void wait_until_prepared();  // For tests.

 private:
  using Lock = std::unique_lock<std::mutex>;

  bool refresh(Index& index, const std::string& root);
  void build(const std::weak_ptr<Index>& index, const std::string& root);
  void make_filters(Lock& lock, const std::weak_ptr<Index>& index, const std::string& root);
  void give_up();

  std::mutex mutex_;
  std::condition_variable done_;
  std::optional<FileList> files_;
  std::string reading_rules_;
  bool building_ = false;
  bool wants_filters_ = false;
  bool lacks_filters_ = false;
  std::chrono::steady_clock::time_point next_try_;
};

}  // namespace tenon::tools
