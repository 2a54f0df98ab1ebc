#include "tools/search/search.hpp"

#include <algorithm>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/search/file_pattern.hpp"
#include "tools/search/hits.hpp"
#include "tools/search/ripgrep.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::chrono::seconds time_limit{60};
constexpr std::size_t far_too_much = 20;  // Times the output limit.
constexpr std::size_t least_hit_size = 4;
constexpr std::size_t max_names = 8;
constexpr std::size_t max_looked_at = 1000;

FilePattern wanted_files(const std::string& glob) { return FilePattern(glob.starts_with('!') ? "" : glob); }

// Folder by folder, as ripgrep's --sort=path.
bool comes_before(const Hit& a, const Hit& b) {
  if (a.path == b.path) return a.line < b.line;
  const auto rank = [](char byte) { return byte == '/' ? 0 : static_cast<unsigned char>(byte); };
  return std::ranges::lexicographical_compare(a.path, b.path, {}, rank, rank);
}

std::string some_of(std::vector<std::string> names) {
  const std::size_t count = names.size();
  names.resize(std::min(count, max_names));
  return fmt::format("{}{}", fmt::join(names, ", "),
                     count > names.size() ? fmt::format(" and {} more", count - names.size()) : "");
}

struct Found {
  std::vector<Hit> hits;
  bool overflowed = false;
  Ripgrep::Outcome outcome;
};

class Searcher {
 public:
  // `file` is empty to search the whole folder.
  Searcher(const Search& search, Context& context, fs::path folder, const std::string& file)
      : search_(search),
        context_(context),
        folder_(std::move(folder)),
        is_folder_(file.empty()),
        prefix_(folder_ == context.workspace.options().root ? "" : context.workspace.display(folder_ / "")),
        wanted_(wanted_files(file.empty() ? search.glob : "")),
        ripgrep_(context, folder_, file) {
    if (search.glob.starts_with('!')) exclusion_.push_back("--glob=" + search.glob);
  }

  std::string answer() const {
    Found found = find({});
    Ripgrep::Ignored ignored;
    if (found.hits.empty() && found.outcome.finished) ignored = ripgrep_.ignored(exclusion_);
    if (ignored.everything && !prefix_.empty()) {  // The folder was named outright, so its files are wanted.
      found = find({"--no-ignore"});
      ignored = {};
    }
    std::string text = found.hits.empty() ? "No matches.\n" + note_on(ignored) : listing(found);
    text += note_on_withheld(ignored.withheld);
    if (!found.outcome.finished && !found.overflowed) {
      text += fmt::format("[Stopped after {} s, so there may be more. Narrow the path.]\n", time_limit.count());
    }
    if (!found.outcome.unreadable.empty()) text += "[Not all could be read: " + found.outcome.unreadable + "]\n";
    text.pop_back();
    return text;
  }

 private:
  // Searching in parallel is quickest, but only a whole answer can be sorted. Where that is too much, matches abound,
  // so a search in order soon has enough.
  Found find(std::vector<std::string> options) const {
    for (const auto& more : {search_.options, exclusion_, wanted_.ripgrep_options()}) {
      options.insert(options.end(), more.begin(), more.end());
    }
    const std::size_t most = far_too_much * context_.output_limit;
    // ripgrep holds each file's matches in memory.
    if (search_.lines) options.push_back(fmt::format("--max-count={}", most / least_hit_size + 1));
    Found found = collect(options, most);
    if (found.overflowed) {
      options.emplace_back("--sort=path");
      return collect(options, context_.output_limit);
    }
    if (search_.beyond_ascii) {
      // The one that .editorconfig can name, and the project's.
      for (const std::string& encoding :
           std::set<std::string>{"latin1", lowercase(context_.workspace.options().encoding)}) {
        if (!encoding.empty()) search_again_in(encoding, options, found);
      }
    }
    std::ranges::sort(found.hits, comes_before);
    return found;
  }

  // For the files that have this encoding, what is found so replaces what was found in their raw bytes.
  void search_again_in(const std::string& encoding, std::vector<std::string> options, Found& found) const {
    options.push_back("--encoding=" + encoding);
    std::string last;
    bool has_it = false;
    try {
      for (Hit& hit : collect(options, far_too_much * context_.output_limit).hits) {
        if (hit.path != last) {
          has_it = encoding_of(last = hit.path) == encoding;
          if (has_it) std::erase_if(found.hits, [&](const Hit& each) { return each.path == last; });
        }
        if (has_it) found.hits.push_back(std::move(hit));
      }
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      found.outcome.unreadable = "ripgrep does not know the encoding " + encoding;
    }
  }

  std::string encoding_of(const std::string& path) const try {
    return TextFile(context_.workspace, folder_ / path, load(context_.workspace, folder_ / path).bytes).encoding();
  } catch (const Error&) {
    return "";  // Binary, or too large.
  }

  Found collect(const std::vector<std::string>& options, std::size_t most) const {
    Found found;
    HitReader reader(search_.lines);
    std::size_t size = 0;
    found.outcome = ripgrep_.run(options, time_limit, [&](std::string_view bytes) {
      for (Hit& hit : reader.read(bytes)) {
        hit.path.erase(0, 2);
        const bool same_file = !found.hits.empty() && found.hits.back().path == hit.path;
        if (!same_file && !wanted_.matches(hit.path)) continue;
        if (!same_file && !context_.host.may_read(folder_ / hit.path)) {
          if (!search_.seeks_content) withheld_.insert(hit.path);
          continue;
        }
        size += hit.path.size() + hit.text.size() + least_hit_size;
        found.hits.push_back(std::move(hit));
        found.overflowed = size > most;
        if (found.overflowed) return false;
      }
      return true;
    });
    return found;
  }

  std::string shown(const std::string& path) const {
    std::string text = printable(prefix_ + path);
    std::ranges::replace(text, '\n', '?');
    return text;
  }

  std::string listing(const Found& found) const {
    std::string text;
    auto hit = found.hits.begin();
    for (const Hit* last = nullptr; hit != found.hits.end(); last = &*hit++) {
      const bool gap = search_.with_context && last && (last->path != hit->path || last->line + 1 != hit->line);
      std::string line = (gap ? "--\n" : "") + shown(hit->path);
      if (search_.lines) line += fmt::format("{0}{1}{0}{2}", hit->is_context ? '-' : ':', hit->line, hit->text);
      if (last && text.size() + line.size() >= context_.output_limit) break;
      text += line + '\n';
    }
    if (hit == found.hits.end() && !found.overflowed) return text;
    const auto left = std::count_if(hit, found.hits.end(), [](const Hit& each) { return !each.is_context; });
    return text + fmt::format("[{} more {} left out. Narrow the pattern or path.]\n",
                              found.overflowed ? "Many" : std::to_string(left),
                              search_.lines ? "matching lines" : "files");
  }

  // It must not depend on what those files hold, or a pattern could ask about that. So a search that finds something
  // else names only the files that are right in the folder.
  std::string note_on_withheld(const std::vector<std::string>& listed) const {
    std::set<std::string> paths = withheld_;
    paths.insert(listed.begin(), listed.end());
    std::error_code error;
    std::size_t seen = 0;
    for (fs::directory_iterator entry(folder_, error), end; is_folder_ && entry != end && ++seen < max_looked_at;
         entry.increment(error)) {
      if (!entry->is_symlink(error) && entry->is_regular_file(error) && !context_.host.may_read(entry->path())) {
        paths.insert(entry->path().filename());
      }
    }
    std::vector<std::string> names;
    for (const std::string& path : paths) {
      if (wanted_.matches(path)) names.push_back(shown(path));
    }
    return names.empty() ? "" : fmt::format("[Permissions left out {}.]\n", some_of(std::move(names)));
  }

  std::string note_on(const Ripgrep::Ignored& ignored) const {
    std::vector<std::string> names;
    for (const std::string& path : ignored.paths) {
      std::error_code unknown;
      const bool is_folder = fs::is_directory(folder_ / path, unknown);
      if (is_folder ? wanted_.may_match_below(path) : wanted_.matches(path)) {
        names.push_back(shown(path) + (is_folder ? "/" : ""));
      }
    }
    if (names.empty()) return "";
    return fmt::format("[Ignore rules left out {}. To search an ignored file or folder, give it as path.]\n",
                       some_of(std::move(names)));
  }

  const Search& search_;
  Context& context_;
  fs::path folder_;
  bool is_folder_;
  std::string prefix_;  // Turns a path in the folder into one for the model.
  FilePattern wanted_;
  Ripgrep ripgrep_;
  std::vector<std::string> exclusion_;
  mutable std::set<std::string> withheld_;
};

}  // namespace

std::string Search::start() const {
  const std::string folder = wanted_files(glob).folder();
  if (folder.empty()) return path.empty() ? "." : path;
  return folder.starts_with("~/") ? folder : (fs::path(path) / folder).string();
}

Intent Search::intent(const std::string& action) const {
  const std::string files = glob.empty() ? start() : (fs::path(path) / glob).string();
  return {ToolKind::search, action + ' ' + summary(files, 80), {start()}};
}

ToolResult Search::run(Context& context) const {
  const fs::path target = context.workspace.resolve(start());
  std::error_code error;
  const fs::file_status status = fs::status(target, error);
  if (fs::is_directory(status)) return ToolResult::ok(Searcher(*this, context, target, "").answer());
  if (fs::is_regular_file(status)) {
    return ToolResult::ok(Searcher(*this, context, target.parent_path(), target.filename()).answer());
  }
  const std::string name = summary(start(), 300);
  if (status.type() == fs::file_type::not_found && path.empty()) {
    return ToolResult::ok(fmt::format("No matches: there is no folder {}", name));
  }
  throw Error(fmt::format("Cannot search {}: {}. A path is relative to the project, and a glob to the path.", name,
                          error ? error.message() : "it is not a regular file or folder"));
}

}  // namespace tenon::tools
