#include "daemon/fetch/html/writer.hpp"

#include <algorithm>

#include "protocol/types/error.hpp"
#include "protocol/types/markdown.hpp"
#include "protocol/types/text.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_markdown = std::size_t{32} << 20;

// How many bytes of white space `text` starts with, if it starts with any. A no-break space is one too.
std::size_t space_length(std::string_view text) {
  const char c = text[0];
  if (c == ' ' || c == '\n' || c == '\t' || c == '\r' || c == '\f') return 1;
  return c == '\xC2' && text.starts_with("\u00A0") ? 2 : 0;
}

void check_size(const std::string& markdown) {
  if (markdown.size() > max_markdown) throw Error("its Markdown would pass 32 MB");
}

}  // namespace

void MarkdownWriter::text(std::string_view words) {
  while (!words.empty()) {
    std::size_t length = space_length(words);
    if (length > 0) {
      space_ = true;
    } else {
      while (length < words.size() && space_length(words.substr(length)) == 0) ++length;
      word(words.substr(0, length));
    }
    words.remove_prefix(length);
  }
}

void MarkdownWriter::word(std::string_view as_it_is) {
  catch_up();
  for (std::size_t bar = 0; flat == Flat::cell && (bar = as_it_is.find('|')) != npos; as_it_is.remove_prefix(bar + 1))
    out_.append(as_it_is.substr(0, bar)) += "\\|";
  out_ += as_it_is;
}

void MarkdownWriter::code(std::string_view words) {
  const std::string_view inner = trim(words);
  if (!words.empty() && inner.data() != words.data()) space_ = true;
  if (inner.empty()) return;
  const std::string backticks = ticks_for(inner, 1);
  const std::string padding = backticks.size() > 1 ? " " : "";
  const std::string opening = backticks + padding;
  open(opening);
  text(inner);
  close(padding + backticks);
  space_ = !words.ends_with(inner);
}

void MarkdownWriter::code_block(std::string_view language, std::string_view lines) {
  if (trim(lines).empty()) return;
  if (flat != Flat::no) return code(lines);
  const std::string block = fenced(lines, language);
  paragraph();
  catch_up();
  for (const char c : block) {
    out_ += c;
    if (c == '\n') start_line();
  }
  paragraph();
}

void MarkdownWriter::close(std::string_view mark) {
  if (marks_.empty()) {
    out_ += mark;
  } else {
    marks_.pop_back();
  }
}

void MarkdownWriter::line() {
  space_ = true;
  if (flat == Flat::no) breaks_ = std::max(breaks_, 1);
}

void MarkdownWriter::paragraph() {
  space_ = true;
  if (flat == Flat::no && !is_fresh()) breaks_ = 2;
}

void MarkdownWriter::next_item() {
  space_ = true;
  if (flat == Flat::no) breaks_ = 1;
}

void MarkdownWriter::indent(std::string first, std::string rest) {
  line();
  indents_.push_back({std::move(first), std::move(rest), flat != Flat::no});
}

void MarkdownWriter::outdent() {
  indents_.pop_back();
  line();
}

void MarkdownWriter::catch_up() {
  if (out_.empty()) {
    start_line();
  } else if (breaks_ > 0) {
    out_ += '\n';
    if (breaks_ > 1) {
      for (const Indent& each : indents_) out_ += each.used ? each.rest : "";
      out_.resize(out_.find_last_not_of(' ') + 1);
      out_ += '\n';
    }
    start_line();
  } else if (space_) {
    out_ += ' ';
  }
  breaks_ = 0;
  space_ = false;
  for (const std::string_view mark : marks_) out_ += mark;
  marks_.clear();
  check_size(out_);
}

void MarkdownWriter::start_line() {
  for (Indent& each : indents_) {
    out_ += each.used ? each.rest : each.first;
    each.used = true;
  }
  check_size(out_);
}

}  // namespace tenon::fetch
