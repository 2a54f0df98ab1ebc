#include "daemon/context/gathering.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/read.hpp"

namespace tenon::context {
namespace {

constexpr std::size_t max_places = 32;
constexpr std::size_t max_media = 8;
constexpr std::size_t max_listed_files = 30;
constexpr std::size_t max_listed_diagnostics = 30;

// By its own name and by its target's.
bool may_read(const std::string& path, const tools::Context& context) {
  const fs::path named = context.workspace.absolute(path);
  return context.host.may_read(context.workspace.resolve(path)) &&
         context.host.may_read(context.workspace.resolve(named.parent_path().native()) / named.filename());
}

bool exists(const Place& place, const tools::Workspace& workspace) {
  std::error_code error;
  const fs::path path = workspace.absolute(place.path);
  return place.path.find('\0') == std::string::npos && (fs::exists(path, error) || tools::buffers().find(path));
}

// Each gets an equal share of the room that those before it have left. The notes have only the files' text.
std::vector<Finding> read_all(const std::vector<Place>& places, tools::Context& context) {
  std::vector<Finding> findings;
  std::size_t room = context.output_limit;
  for (const Place& place : places) {
    tools::Context share = context;
    share.output_limit = room / (places.size() - findings.size());
    Finding& finding = findings.emplace_back();
    tools::Read read{place.path};
    if (place.first > 0) read = {place.path, {place.first}, {place.last - place.first + 1}};
    ToolResult result = ToolResult::failure("Permission rules keep it from being read unasked.");
    try {
      if (may_read(place.path, context)) result = read.run(share);
    } catch (const Cancelled&) {
      throw;
    } catch (const Error& error) {
      result = ToolResult::failure(error.what());
    }
    finding.note.text = text_of(result.content);
    finding.seen = std::move(result.seen);
    for (Content& part : result.content) {
      if (auto* media = std::get_if<Media>(&part)) finding.media.push_back(std::move(*media));
    }
    if (result.status != ToolStatus::completed) {
      finding.notice =
          fmt::format("{} was not attached. {}", summary(place.path, 200), summary(finding.note.text, 200));
    }
    room -= std::min(room, finding.note.text.size());
  }
  return findings;
}

// Of an image, the text is only the line that stands for it. A notebook has text beside its plots.
bool is_only_media(const Finding& finding) { return !finding.media.empty() && finding.note.text.find('\n') == npos; }

std::string some_of(const std::vector<std::string>& lines, std::size_t most, std::string_view between) {
  const auto end = lines.begin() + static_cast<std::ptrdiff_t>(std::min(most, lines.size()));
  return fmt::format("{}{}", fmt::join(lines.begin(), end, between),
                     end == lines.end() ? "" : fmt::format("{}and {} more", between, lines.end() - end));
}

}  // namespace

std::vector<Finding> read_mentions(const std::vector<Readings>& mentions, tools::Context& context) {
  std::vector<Place> places;
  for (const Readings& readings : mentions) {
    const auto meant =
        std::ranges::find_if(readings, [&](const Place& each) { return exists(each, context.workspace); });
    if (meant != readings.end() && std::ranges::count(places, *meant) == 0) places.push_back(*meant);
  }
  const std::size_t mentioned = places.size();
  places.resize(std::min(mentioned, max_places));

  std::vector<Finding> findings = read_all(places, context);
  std::size_t media = 0;
  for (std::size_t n = 0; n < findings.size(); ++n) {
    Finding& finding = findings[n];
    const std::string name = to_utf8(context.workspace.display(context.workspace.absolute(places[n].path)));
    if (!finding.media.empty() && ++media > max_media) {
      finding = {.notice = fmt::format("{} was not attached: a message takes {} images or PDFs.", name, max_media)};
    } else if (is_only_media(finding)) {
      finding.note.text.clear();
    } else {
      const std::string key =
          places[n].first == 0 ? name : fmt::format("{}:{}-{}", name, places[n].first, places[n].last);
      finding.note = {std::string(file_topic) + key,
                      fmt::format("The next message mentions {}. Reading it gave:\n{}", name, finding.note.text)};
    }
  }
  if (mentioned > max_places)
    findings.push_back({.notice = fmt::format("Only the first {} mentioned files were attached.", max_places)});
  return findings;
}

std::vector<Finding> read_pins(const std::vector<std::string>& pins, tools::Context& context) {
  std::vector<Place> places;
  places.reserve(pins.size());
  for (const std::string& path : pins) places.push_back({path});
  std::vector<Finding> findings = read_all(places, context);
  for (std::size_t n = 0; n < findings.size(); ++n) {
    Finding& finding = findings[n];
    if (!std::exchange(finding.media, {}).empty()) finding.note.text += "\n[Only read shows the images or PDF.]";
    finding.note = {std::string(pin_topic) + pins[n],
                    fmt::format("The user has pinned {}. Reading it gave:\n{}", pins[n], finding.note.text)};
  }
  return findings;
}

std::vector<Note> describe_editor(const EditorState& state, const tools::Context& context) {
  const auto name = [&](const fs::path& path) { return summary(context.workspace.display(path), 300); };
  const auto list = [&](std::string_view label, const auto& paths) {
    std::vector<std::string> names;
    for (const auto& path : paths) {
      if (context.host.may_read(path)) names.push_back(name(path));
    }
    return names.empty() ? "" : fmt::format("\n{}: {}", label, some_of(names, max_listed_files, ", "));
  };
  const auto& [open, active, selection] = state.view;
  const std::string files =
      (active ? list("In front", std::array{*active}) : "") + list("Open", open) + list("Unsaved", state.unsaved);

  std::string selected;
  if (selection && !selection->text.empty() && context.host.may_read(selection->path)) {
    const std::string_view text = head(selection->text, context.output_limit / 4);
    selected = fmt::format("The user has selected this, in lines {}-{} of {}:\n{}{}", selection->startLine,
                           selection->endLine, name(selection->path), text, text == selection->text ? "" : "\n[Cut.]");
  }

  std::vector<std::string> problems;
  for (const method::Severity severity : {method::Severity::error, method::Severity::warning}) {
    for (const auto& [path, diagnostics] : state.diagnostics) {
      if (!context.host.may_read(path)) continue;
      for (const method::Diagnostic& each : diagnostics) {
        if (each.severity != severity) continue;
        problems.push_back(fmt::format("{}:{}: {}: {}", name(path), each.line, name_of(severity), each.message));
      }
    }
  }
  const std::size_t most = std::min(max_listed_diagnostics, context.output_limit / 400);
  return {{"editor", files.empty() ? "" : "Files in the user's editor:" + files},
          {"selection", std::move(selected)},
          {"diagnostics", problems.empty() ? "" : "The user's editor reports:\n" + some_of(problems, most, "\n")}};
}

}  // namespace tenon::context
