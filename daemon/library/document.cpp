#include "daemon/library/document.hpp"

#include <algorithm>
#include <map>
#include <ranges>

#include <fmt/chrono.h>

#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::library {
namespace {

using Kind = Passage::Kind;

std::string utc(std::int64_t time) { return fmt::format("{:%F %R} UTC", fmt::gmtime(time / 1'000'000)); }

void fill(Passage& passage, const std::vector<Content>& content) {
  passage.text = printable(text_of(content));
  for (const Content& part : content) {
    if (const auto* media = std::get_if<Media>(&part)) passage.media.push_back(media);
  }
}

std::string block_of(std::string_view text, std::string_view language) {
  return trim(text).empty() ? "" : fenced(text, language) + "\n\n";
}

std::string as_quote(std::string_view text) {
  std::string quote = "> ";
  for (const char c : trim(text)) quote.append(1, c).append(c == '\n' ? "> " : "");
  return quote + "\n\n";
}

// A reply that was cut off in a code block must not take the rest of the page into it.
std::string with_fence_closed(std::string_view text) {
  std::string_view open;
  for (const auto part : std::views::split(text, '\n')) {
    const std::string_view line = trim(std::string_view(part.begin(), part.end()));
    if (!line.starts_with("```") && !line.starts_with("~~~")) continue;
    const std::string_view fence = line.substr(0, line.find_first_not_of(line[0]));
    if (open.empty() && line.find('`', fence.size()) == std::string_view::npos) {
      open = std::string_view(&*part.begin(), fence.data() + fence.size());  // With its indent, as in a list.
    } else if (line == fence && fence.starts_with(trim(open))) {
      open = {};
    }
  }
  return open.empty() ? std::string(text) : fmt::format("{}\n{}", text, open);
}

}  // namespace

std::vector<Passage> passages_of(const Archive& archive) {
  std::vector<Passage> passages;
  std::map<std::string, std::size_t> calls;
  for (const Record& record : archive.records) {
    if (const auto* message = std::get_if<UserMessage>(&record.entry)) {
      passages.push_back({Kind::prompt, utc(record.time)});
      fill(passages.back(), message->content);
    } else if (const auto* reply = std::get_if<AssistantMessage>(&record.entry)) {
      if (!reply->reasoning.empty()) passages.push_back({Kind::reasoning, "Reasoning", printable(reply->reasoning)});
      if (!reply->text.empty()) passages.push_back({Kind::reply, "", printable(reply->text), false, record.starred});
      for (const ToolCall& call : reply->calls) {
        const tools::Intent intent = tools::prepare(call).intent;
        calls[call.id] = passages.size();
        passages.push_back({Kind::call, summary(intent.title, 200)});
        if (intent.command && intent.title.find(*intent.command) == std::string::npos) {
          passages.back().command = printable(*intent.command);
        }
      }
    } else if (const auto* result = std::get_if<ToolResult>(&record.entry); result && calls.contains(result->call)) {
      Passage& call = passages[calls[result->call]];
      fill(call, result->content);
      call.failed = result->status != ToolStatus::completed;
      for (const FileDiff& diff : result->diffs) {
        call.diff += printable(fmt::format("--- {0}\n+++ {0}\n{1}", diff.path, diff.hunks));
      }
    } else if (const auto* compaction = std::get_if<Compaction>(&record.entry)) {
      passages.push_back({Kind::reasoning, "Summary of the session so far", printable(compaction->summary)});
    } else if (const auto* end = std::get_if<TurnEnd>(&record.entry)) {
      if (end->stop == Stop::cancelled) passages.push_back({Kind::notice, "", "Interrupted."});
      if (end->error) passages.push_back({Kind::notice, "", printable(*end->error), true});
    }
  }
  return passages;
}

std::string byline_of(const Archive& archive) {
  std::string line = archive.cwd;
  if (!archive.records.empty()) line += " · " + utc(archive.records.back().time);
  std::vector<std::string_view> models;
  for (const Record& record : archive.records) {
    const auto* reply = std::get_if<AssistantMessage>(&record.entry);
    if (reply == nullptr || reply->asked_of.empty() || std::ranges::count(models, reply->asked_of) > 0) continue;
    line.append(" · ").append(models.emplace_back(reply->asked_of));
  }
  return printable(line);
}

std::string to_markdown(const Archive& archive) {
  std::string text = fmt::format("# {}\n\n{}\n\n", archive.title, byline_of(archive));
  Kind last = Kind::reply;
  for (const Passage& passage : passages_of(archive)) {
    if (std::exchange(last, passage.kind) == Kind::prompt && passage.kind != Kind::prompt) text += "## Assistant\n\n";
    switch (passage.kind) {
      case Kind::prompt: text += fmt::format("## User ({})\n\n{}", passage.heading, as_quote(passage.text)); break;
      case Kind::reasoning: text += as_quote(fmt::format("*{}*\n\n{}", passage.heading, passage.text)); break;
      case Kind::reply:
        text += fmt::format("{}{}\n\n", passage.starred ? "★\n\n" : "", with_fence_closed(trim(passage.text)));
        break;
      case Kind::notice: text += as_quote(passage.text); break;
      case Kind::call:
        text += fmt::format("{0} {1} {0}{2}\n\n", ticks_for(passage.heading, 1), passage.heading,
                            passage.failed ? " (failed)" : "");
        text += block_of(passage.command, "sh") + block_of(passage.diff, "diff") + block_of(passage.text, "text");
    }
    for (const Media* media : passage.media) text += fmt::format("*Attachment: {}*\n\n", media->mime);
  }
  text.pop_back();
  return text;
}

}  // namespace tenon::library
