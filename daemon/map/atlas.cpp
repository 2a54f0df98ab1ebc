#include "daemon/map/atlas.hpp"

#include <algorithm>
#include <cstring>

#include "daemon/log.hpp"
#include "protocol/types/codec.hpp"

namespace tenon::map {
namespace {

// Fewer are parsed again sooner than they are saved.
constexpr std::size_t fewest_worth_saving = 20;

constexpr const char* tags_schema =
    "CREATE TABLE IF NOT EXISTS tags (path TEXT PRIMARY KEY, stamp INTEGER, symbols TEXT, mentions BLOB)";

// Without its cache the map is only slower.
template <class Work>
void try_with(const Cache& cache, Work work) {
  try {
    cache.use([&](storage::Database& database) { database.transaction([&] { work(database); }); });
  } catch (const Error& error) {
    log::warn("the repository map does without its cache: {}", error.what());
  }
}

void save_tags(storage::Database& database, const Reading& reading) {
  const std::vector<tools::Mention>& mentions = reading.tags.mentions;
  database.run("REPLACE INTO tags VALUES (?, ?, ?, ?)", reading.file.path, reading.file.stamp.bits,
               serialize(to_json(reading.tags)),
               storage::Bytes{{reinterpret_cast<const char*>(mentions.data()), std::span(mentions).size_bytes()}});
}

std::optional<tools::Tags> saved_tags(std::string_view symbols, std::string_view mentions) try {
  auto tags = from_json<tools::Tags>(parse_json(symbols));
  for (std::ptrdiff_t n = 0; n < std::ssize(tags.symbols); ++n) {
    if (tags.symbols[n].parent >= n) return std::nullopt;
  }
  tags.mentions.resize(mentions.size() / sizeof(tools::Mention));
  if (!tags.mentions.empty()) std::memcpy(tags.mentions.data(), mentions.data(), std::span(tags.mentions).size_bytes());
  return tags;
} catch (const BadInput&) {
  return std::nullopt;
}

}  // namespace

void Atlas::keep(File file, tools::Tags tags) {
  std::shared_ptr<const Source>& slot = sources_[file.path];
  slot = std::make_shared<const Source>(std::move(file), std::move(tags));
}

void Atlas::load(const Cache& cache) {
  try_with(cache, [&](storage::Database& database) {
    const fs::path& root = cache.root();
    std::vector<std::string> gone;
    for (storage::Rows rows = database.query("SELECT path, stamp, symbols, mentions FROM tags"); rows.next();) {
      File file{rows.text(0), {rows.integer(1)}};
      const bool holds = file.stamp.vouches_for(tools::Stamp::at(root / file.path));
      if (auto tags = holds ? saved_tags(rows.view(2), rows.view(3)) : std::nullopt) {
        keep(std::move(file), std::move(*tags));
      } else {
        gone.push_back(std::move(file.path));
      }
    }
    for (const std::string& path : gone) database.run("DELETE FROM tags WHERE path = ?", path);
  });
}

Atlas::Current Atlas::refresh(const View& view) {
  const auto lock = lock_unless_stopped(mutex_, view.stop);
  const Cache cache(view.home, view.workspace.options().root, "tags-1.db", tags_schema);
  if (!graph_ && cache.exists()) load(cache);

  Survey found = survey(view, Sort::code);
  std::vector<File> changed;
  for (const std::size_t place : found.wanted) {
    const File& file = found.files[place];
    if (const auto known = sources_.find(file.path); known != sources_.end()) {
      if (known->second->file.stamp.vouches_for(file.stamp)) continue;
      sources_.erase(known);
    }
    if (is_open(view, file.path)) changed.push_back(file);
  }
  const std::size_t unread = read_files(view, changed, [&](std::vector<Reading>& round) {
    if (changed.size() >= fewest_worth_saving) {
      try_with(cache, [&](storage::Database& database) {
        for (const Reading& reading : round) save_tags(database, reading);
      });
    }
    for (Reading& reading : round) keep(std::move(reading.file), std::move(reading.tags));
  });

  std::vector<std::shared_ptr<const Source>> current;
  std::ranges::sort(found.wanted);
  for (const std::size_t place : found.wanted) {
    if (const auto known = sources_.find(found.files[place].path); known != sources_.end()) {
      current.push_back(known->second);
    }
  }
  if (current.size() < sources_.size()) {
    sources_.clear();
    for (const auto& source : current) sources_.emplace(source->file.path, source);
  }
  if (!graph_ || graph_->sources != current) graph_ = std::make_shared<const Graph>(std::move(current));
  return {graph_, note_on_gaps(found.is_whole, unread)};
}

}  // namespace tenon::map
