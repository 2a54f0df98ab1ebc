#include "tools/files/read.hpp"

#include <fmt/ranges.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/documents/docx.hpp"
#include "tools/documents/notebook.hpp"
#include "tools/documents/pdf.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/folder.hpp"
#include "tools/files/title.hpp"
#include "tools/images/media.hpp"
#include "tools/map/outline.hpp"
#include "tools/workspace/excerpt.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_paths = 32;
constexpr std::size_t max_media = 4;
constexpr std::size_t max_line = 4000;
constexpr std::size_t room_for_notes = 400;
constexpr std::string_view how_to_see_pages = "The tool image shows a page, or reads it by OCR.";

// Zero stands for "not given".
struct Range {
  std::size_t offset, limit, column;
  bool outline;
};

struct Page {
  std::string text;
  bool whole = true;
};

// Of a line that is too wide, a piece and the way to the next one.
std::string cut_line(std::string_view line, std::size_t number, std::size_t column, std::size_t width) {
  const std::size_t start = head(line, column - 1).size();
  std::string_view piece = head(line.substr(start), width);
  if (!is_utf8(piece)) piece = head(piece, width / 3);  // Each bad byte is shown as three.
  if (const auto whole = first_words(line.substr(start), piece.size()); !whole.empty()) piece = whole;
  std::string shown = to_utf8(std::string(piece));
  if (const std::size_t end = start + piece.size(); end < line.size()) {
    shown +=
        fmt::format("… [Line cut: it has {} bytes. Go on with offset={}, column={}.]", line.size(), number, end + 1);
  }
  return shown;
}

Page page_of(std::string_view text, const Range& range, std::size_t budget, bool numbered) {
  const std::size_t total = line_at(text, text.size()) - (text.empty() || text.ends_with('\n') ? 1 : 0);
  const std::size_t first = std::max<std::size_t>(range.offset, 1);
  if (total == 0) return {"[Empty.]\n"};
  if (first > total) throw BadInput(fmt::format("offset {} is past the end: the last line is {}.", first, total));
  const std::size_t last = range.limit > 0 ? std::min(total, first + range.limit - 1) : total;

  Page page;
  std::size_t number = 1;
  for (; number <= last; ++number) {
    std::string_view line = text.substr(0, std::min(text.find('\n'), text.size()) + 1);
    text.remove_prefix(line.size());
    if (number < first) continue;
    line = without_ending(line);

    std::string cut;
    const bool resumed = number == first && range.column > 0;
    const std::size_t width = resumed ? budget : std::min(budget, max_line);
    if (resumed && range.column > line.size() + 1) {
      throw BadInput(
          fmt::format("column {} is past the end: line {} has {} bytes.", range.column, number, line.size()));
    }
    if (resumed || line.size() > width || !is_utf8(line)) {
      line = cut = cut_line(line, number, resumed ? range.column : 1, width);
    }
    if (number > first && page.text.size() + line.size() > budget) break;
    if (numbered) {
      append_numbered(page.text, number, line);
    } else {
      page.text.append(line).append(1, '\n');
    }
  }
  page.whole = first == 1 && number > total;
  if (number <= total) {
    page.text += fmt::format("[Lines {}-{} of {}. Go on with offset={}.]\n", first, number - 1, total, number);
  }
  return page;
}

std::string listing(const fs::path& folder) {
  std::string text;
  for (std::string& name : list_folder(folder)) {
    std::ranges::replace(name, '\n', '?');
    text.append(name).append(1, '\n');
  }
  return text;
}

// Returns the line that stands for it in the text.
std::string attach(std::string_view bytes, std::string_view path, ToolResult& result) {
  if (result.content.size() == max_media)
    throw Error(fmt::format("A call shows {} images or PDFs at most.", max_media));
  try {
    result.content.emplace_back(admit_media(bytes));
  } catch (const BadInput& error) {
    throw Error(fmt::format("Cannot show {}: {}.", path, error.what()));
  }
  return fmt::format("[{} {}: {}]\n", is_pdf(bytes) ? "PDF" : "Image", result.content.size(), path);
}

// `convert` makes its text.
template <class Convert>
std::string text_of_document(std::string_view path, const Convert& convert) {
  try {
    return convert();
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("Cannot read {}: {}.", path, error.what()));
  }
}

std::string read_pdf(Context& context, std::string_view path, std::string_view bytes, const Range& range,
                     std::size_t budget, ToolResult& result) {
  const auto whole = [&](std::string_view why, std::string_view advice) {
    try {
      return attach(bytes, path, result) + fmt::format("[It is passed on whole, as {}. {}]\n", why, advice);
    } catch (const Error& error) {
      throw Error(fmt::format("{} Nor can its text be given, as {}. {}", error.what(), why, advice));
    }
  };
  if (!context.runner.find_program("pdftotext"))
    return whole("pdftotext is not installed", "Install the package poppler-utils.");
  const std::string text = text_of_document(path, [&] { return pdf_text(context.runner, bytes, context.stop); });
  if (text.empty()) return whole("it has no text, and may be a scan", how_to_see_pages);
  return page_of(text, range, budget, true).text + fmt::format("[That is its text alone. {}]\n", how_to_see_pages);
}

// With the plots that are on the page.
Page read_cells(const TextFile& file, const Range& range, std::size_t budget, ToolResult& result) {
  NotebookView view;
  try {
    view = view_of(Notebook(file.text()));
  } catch (const BadInput& error) {
    Page page = page_of(file.text(), range, budget, true);
    page.text += fmt::format("[This is the file's raw text, as the notebook is damaged: {}.]\n", error.what());
    return page;
  }
  Page page = page_of(view.text, range, budget, false);
  for (const auto& [label, base64] : view.plots) {
    const std::size_t at = page.text.find(label);
    if (at == npos) continue;
    try {
      page.text.replace(at, label.size(), attach(from_base64(base64), "a plot", result));
    } catch (const Error& error) {
      page.text.replace(at, label.size(), fmt::format("[A plot. {}]\n", error.what()));
    }
  }
  page.text += "[Change its cells with the tool notebook, not with edit.]\n";
  return page;
}

// Returns the text for one path. Its images, and that it was seen, go into `result`.
std::string read_one(Context& context, std::string_view path, const Range& range, std::size_t budget,
                     ToolResult& result) {
  const Workspace& workspace = context.workspace;
  const fs::path resolved = workspace.resolve(path);
  const Current current = load_current(workspace, resolved);
  const std::string& bytes = current.bytes;
  if (current.kind == Loaded::Kind::missing) throw_missing(workspace, resolved);
  if (current.kind == Loaded::Kind::folder) return page_of(listing(resolved), range, budget, false).text;

  const std::string ending = lowercase(resolved.extension().native());
  if (is_pdf(bytes)) return read_pdf(context, path, bytes, range, budget, result);
  if (is_image(bytes) && !is_utf8(bytes)) return attach(bytes, path, result);
  if (ending == ".docx" || ending == ".docm" || ending == ".dotx")
    return page_of(text_of_document(path, [&] { return docx_text(bytes); }), range, budget, true).text;

  const TextFile file(workspace, resolved, bytes);
  if (const auto shape = range.outline ? outline(resolved.native(), file.text(), budget) : std::nullopt)
    return std::string(without_ending(*shape)) + '\n';
  Page page = ending == ".ipynb" ? read_cells(file, range, budget, result) : page_of(file.text(), range, budget, true);
  if (range.outline) page.text += "[There is no outline for this kind of file.]\n";
  if (!file.encoding_known())
    page.text += fmt::format("[Not UTF-8: unknown bytes show as \uFFFD. {}]\n", name_the_encoding);
  if (current.unsaved == Current::Unsaved::shown) page.text += "[With unsaved changes from the user's editor.]\n";
  if (current.unsaved == Current::Unsaved::unknown)
    page.text += "[As on disk. The user's editor has unsaved changes.]\n";
  if (current.disk_moved) page.text += "[The file has since changed on disk, and saving this would overwrite that.]\n";

  // A look at one part does not show what changed elsewhere since the last read.
  const bool glance = !page.whole && (range.offset > 1 || range.limit > 0);
  if (is_utf8(resolved.native()) && (!glance || !workspace.seen_fingerprint(resolved))) {
    result.seen.push_back({resolved, fingerprint(bytes)});
  }
  return std::move(page.text);
}

std::vector<std::string> paths_of(const Read& read) {
  std::vector<std::string> paths = read.paths->value_or(std::vector<std::string>());
  if (read.path && !read.path->empty() && std::ranges::count(paths, *read.path) == 0)
    paths.insert(paths.begin(), *read.path);
  if (paths.empty()) throw BadInput("path is missing");
  if (paths.size() > max_paths) throw BadInput(fmt::format("paths: expected at most {}", max_paths));
  return paths;
}

Range range_of(const Read& read) {
  const auto count = [](std::string_view name, std::optional<std::int64_t> value) {
    if (value.value_or(0) < 0) throw BadInput(fmt::format("{}: expected 1 or more", name));
    return static_cast<std::size_t>(value.value_or(0));
  };
  return {count("offset", *read.offset), count("limit", *read.limit), count("column", *read.column),
          read.outline->value_or(false)};
}

}  // namespace

Intent Read::intent() const {
  range_of(*this);  // Bad arguments fail before anyone is asked.
  std::vector<std::string> all = paths_of(*this);
  return {ToolKind::read, title_of("Read", fmt::to_string(fmt::join(all, ", "))), std::move(all)};
}

ToolResult Read::run(Context& context) const {
  const std::vector<std::string> all = paths_of(*this);
  ToolResult result{.status = ToolStatus::failed};
  std::string text;
  for (std::size_t n = 0; n < all.size(); ++n) {
    if (context.stop.stop_requested()) throw Cancelled();
    if (all.size() > 1) text += fmt::format("{}==> {} <==\n", n > 0 ? "\n" : "", all[n]);
    const std::size_t share = (context.output_limit - std::min(text.size(), context.output_limit)) / (all.size() - n);
    const std::size_t budget = std::max(share, room_for_notes + 100) - room_for_notes;
    try {
      text += read_one(context, all[n], range_of(*this), budget, result);
      result.status = ToolStatus::completed;
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      text.append(error.what()).append(1, '\n');
    }
  }
  text.pop_back();
  result.content.emplace(result.content.begin(), Text{to_utf8(std::move(text))});
  return result;
}

}  // namespace tenon::tools
