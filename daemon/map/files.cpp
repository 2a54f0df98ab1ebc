#include "daemon/map/files.hpp"

#include <algorithm>
#include <atomic>
#include <thread>

#include <fmt/format.h>
#include <malloc.h>

#include "daemon/policy/secret_files.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/map/languages.hpp"
#include "tools/workspace/index.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t max_source_size = std::size_t{1} << 20;
constexpr std::size_t max_mean_line = 500;
constexpr std::size_t files_in_a_round = 256;
constexpr std::chrono::seconds max_reading_time{15};

// Not JSON, YAML and the like: grep serves them well, and they hold keys under any name.
constexpr std::string_view prose_and_other_code =
    "md mdx markdown rst adoc tex rb php cs fs kt kts swift scala dart lua pl pm r jl ex exs erl hs ml clj zig nim "
    "m mm groovy vue svelte astro html css scss proto graphql cmake zsh fish ps1 vim el";

// One with no ending may be a script, which only its first line tells.
bool is_of_sort(std::string_view path, Sort sort) {
  const std::string ending = tools::ending_of(path);
  return ending.empty() || tools::language_of(path) != nullptr ||
         (sort == Sort::code_and_prose && is_one_of(ending, prose_and_other_code));
}

Reading read_one(const View& view, const File& file, tools::Tagger& tagger) {
  const fs::path path = view.workspace.options().root / file.path;
  Reading reading{{file.path, tools::Stamp::at(path)}};
  try {
    const tools::TextFile decoded(view.workspace, path, read_file(path, max_source_size).value_or(""));
    const std::string& text = decoded.text();
    const bool is_minified = text.size() > max_mean_line * (std::ranges::count(text, '\n') + 4);
    if (is_minified || (tools::ending_of(file.path).empty() && tools::language_of(file.path, text) == nullptr)) {
      return reading;
    }
    reading.text = text;
    reading.tags = tagger.tags_of(file.path, text).value_or(tools::Tags());
    return reading;
  } catch (const std::exception&) {
    return reading;  // One bad file must not cost the project its map.
  }
}

}  // namespace

Survey survey(const View& view, Sort sort) {
  Survey found;
  found.is_whole = view.workspace.index()->list("", [&](const tools::Index::Entry& entry) {
    if (entry.kind == tools::Index::Kind::file && !entry.ignored && is_of_sort(entry.path, sort)) {
      found.files.push_back({std::string(entry.path), entry.stamp});
    }
  });
  std::vector<std::tuple<bool, std::ptrdiff_t, std::size_t>> order;
  order.reserve(found.files.size());
  for (const File& file : found.files) {
    order.emplace_back(!file.path.starts_with(view.folder), std::ranges::count(file.path, '/'), order.size());
  }
  std::ranges::sort(order);
  if (order.size() > max_files) {
    found.is_whole &= std::get<0>(order[max_files]);
    order.resize(max_files);
  }
  for (const auto& [is_outside, depth, place] : order) found.wanted.push_back(place);
  return found;
}

bool is_open(const View& view, const std::string& path) {
  const fs::path file = view.workspace.options().root / path;
  return !policy::is_secret(file) && view.may_read(file);
}

bool is_aside(std::string_view path) {
  const std::string lower = lowercase(path);
  std::string_view rest = lower;
  for (std::size_t slash = 0; (slash = rest.find('/')) != npos; rest.remove_prefix(slash + 1)) {
    if (is_one_of(rest.substr(0, slash),
                  "test tests __tests__ spec testdata fixtures examples benchmarks vendor _vendor third_party "
                  "node_modules generated dist")) {
      return true;
    }
  }
  return rest.starts_with("test_") ||
         any_word("_test. .test. .spec. .pb. _pb2. .min.", [&](std::string_view part) { return holds(rest, part); });
}

std::size_t read_files(const View& view, std::span<const File> files,
                       const std::function<void(std::vector<Reading>&)>& take) {
  const auto deadline = std::chrono::steady_clock::now() + max_reading_time;
  const auto goes_on = [&] { return !view.stop.stop_requested() && std::chrono::steady_clock::now() < deadline; };
  const std::size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
  std::vector<tools::Tagger> taggers(std::min(cores, files.size() / 8 + 1));
  const bool are_many = files.size() > files_in_a_round;
  while (!files.empty() && goes_on()) {
    std::vector<Reading> round(std::min(files.size(), files_in_a_round));
    std::atomic<std::size_t> next = 0;
    const auto work = [&](tools::Tagger& tagger) {
      for (std::size_t n = 0; goes_on() && (n = next++) < round.size();) round[n] = read_one(view, files[n], tagger);
    };
    std::vector<std::jthread> helpers;
    for (std::size_t n = 1; n < taggers.size(); ++n) helpers.emplace_back(work, std::ref(taggers[n]));
    work(taggers[0]);
    helpers.clear();
    round.resize(std::min(next.load(), round.size()));
    files = files.subspan(round.size());
    take(round);
  }
  taggers.clear();
  if (are_many) ::malloc_trim(0);  // The syntax trees were many times the size of what stays.
  if (view.stop.stop_requested()) throw Cancelled();
  return files.size();
}

std::string note_on_gaps(bool is_whole, std::size_t unread) {
  if (unread > 0) return fmt::format("[{} files are not read yet. Ask again to go on.]\n", unread);
  return is_whole ? "" : "[There are too many files, so the deepest are left out. Name a folder to have them.]\n";
}

std::unique_lock<std::mutex> lock_unless_stopped(std::mutex& mutex, const std::stop_token& stop) {
  while (!mutex.try_lock()) {
    if (stop.stop_requested()) throw Cancelled();
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  return {mutex, std::adopt_lock};
}

}  // namespace tenon::map
