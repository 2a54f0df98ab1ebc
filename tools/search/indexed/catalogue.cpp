#include "tools/search/indexed/catalogue.hpp"

#include <thread>

#include <malloc.h>

#include "protocol/types/text.hpp"
#include "tools/search/indexed/dialect.hpp"
#include "tools/search/indexed/file_reader.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t filters_at_once = 128;
constexpr std::chrono::minutes pause_after_giving_up{30};

// A filter in the making, outside the lock.
struct Filtering {
  std::string path;
  Stamp stamp;
  std::uint8_t reports;
  FileList::Content content = FileList::Content::unknown;
  GramFilter filter;

  void make(FileReader& reader) {
    using enum FileList::Content;
    const FileReader::Text text = reader.read(path);
    if (text.error != 0 || !text.stamp.vouches_for(stamp)) return;  // It is searched as it is, and tried again later.
    const bool is_plain = is_ascii(text.bytes);
    // A change under another name may be made where no watcher sees it.
    if (text.too_large || text.has_other_names || (!is_plain && holds_twin_of_ascii(text.bytes))) {
      content = unfiltered;
    } else {
      content = is_plain || is_utf8(text.bytes) ? filtered : legacy;
      filter = GramFilter(text.bytes);
    }
  }
};

std::vector<Filtering> next_filterings(FileList& files, std::string_view after) {
  std::vector<Filtering> batch;
  for (const FileList::Entry& entry : files.from(after)) {
    if (entry.role != FileList::Role::searched || entry.content != FileList::Content::unknown) continue;
    if (files.path(entry) != after) batch.push_back({std::string(files.path(entry)), entry.stamp, entry.reports});
    if (batch.size() == filters_at_once) break;
  }
  return batch;
}

}  // namespace

void Catalogue::with_files(Index& index, const std::string& root, const std::optional<std::string>& reading_rules,
                           const std::function<void(FileList&)>& use) {
  const Lock lock(mutex_);
  if (!files_ || !refresh(index, root)) return;
  if (reading_rules && std::exchange(reading_rules_, *reading_rules) != *reading_rules) {
    for (FileList::Entry& entry : files_->below("")) entry.may_read.reset();
  }
  use(*files_);
}

bool Catalogue::refresh(Index& index, const std::string& root) {
  if (files_->update(index, root)) lacks_filters_ = true;
  if (index.is_watched()) return files_->is_exact();
  give_up();
  return false;
}

void Catalogue::give_up() {
  files_.reset();
  next_try_ = std::chrono::steady_clock::now() + pause_after_giving_up;
}

void Catalogue::prepare(const std::shared_ptr<Index>& index, const std::string& root, bool with_filters) {
  const Lock lock(mutex_);
  wants_filters_ = wants_filters_ || with_filters;
  const bool has_work =
      files_ ? files_->is_exact() && wants_filters_ && lacks_filters_ : std::chrono::steady_clock::now() >= next_try_;
  if (building_ || !has_work) return;
  std::thread([self = shared_from_this(), weak = std::weak_ptr(index), root] { self->build(weak, root); }).detach();
  building_ = true;
}

void Catalogue::wait_until_prepared() {
  Lock lock(mutex_);
  done_.wait(lock, [&] { return !building_; });
}

void Catalogue::build(const std::weak_ptr<Index>& index, const std::string& root) {
  Lock lock(mutex_, std::defer_lock);
  try {
    std::shared_ptr<Index> held = index.lock();
    const bool is_watched = held && held->is_watched();  // The first time, this walks the project.
    lock.lock();
    if (!is_watched) give_up();
    if (is_watched && !files_) files_.emplace();
    const bool is_usable = is_watched && refresh(*held, root);
    held.reset();
    if (is_usable && wants_filters_) make_filters(lock, index, root);
  } catch (const std::exception&) {  // Such as a lack of memory. ripgrep can do without.
    if (!lock) lock.lock();
    give_up();
  }
  building_ = false;
  done_.notify_all();
}

void Catalogue::make_filters(Lock& lock, const std::weak_ptr<Index>& index, const std::string& root) {
  lacks_filters_ = false;
  std::size_t bytes = 0, batches = 0;
  for (const FileList::Entry& entry : files_->below("")) bytes += entry.filter.bytes();
  const Workspace no_settings{};
  std::optional<FileReader> reader(std::in_place, no_settings, root);
  for (std::string last; files_ && !index.expired(); ++batches) {
    std::vector<Filtering> batch = next_filterings(*files_, last);
    if (batch.empty()) break;
    lock.unlock();
    for (Filtering& each : batch) each.make(*reader);
    lock.lock();
    for (Filtering& each : batch) {
      FileList::Entry* entry = files_ ? files_->find(each.path) : nullptr;
      if (entry == nullptr || !entry->stamp.same_as(each.stamp) || entry->reports != each.reports) continue;
      if (each.content == FileList::Content::unknown) lacks_filters_ = true;
      bytes += each.filter.bytes();
      entry->content = each.content;
      entry->filter = std::move(each.filter);
    }
    last = batch.back().path;
    if (bytes > max_filter_bytes) give_up();
  }
  reader.reset();
  if (batches > 8) ::malloc_trim(0);
}

}  // namespace tenon::tools
