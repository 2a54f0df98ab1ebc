#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace tenon::fetch {

// Lays Markdown out. Spaces, breaks and opening marks wait for the next word, so that what is empty leaves no trace.
// Nothing is escaped but the bars in a table, as a model reads it and no renderer does.
class MarkdownWriter {
 public:
  void text(std::string_view words);  // White space counts as in HTML.
  void word(std::string_view as_it_is);
  void code(std::string_view words);
  void code_block(std::string_view language, std::string_view lines);

  // As in open("**"), text("bold"), close("**").
  void open(std::string_view mark) { marks_.push_back(mark); }
  void close(std::string_view mark);

  void space() { space_ = true; }
  void line();
  void paragraph();
  void next_item();  // One break, even after a paragraph.

  // The lines until `outdent` start with `rest`, but the first with `first`.
  void indent(std::string first, std::string rest);
  void outdent();

  // While it is set, breaks are spaces.
  enum class Flat : char { no, heading, cell };
  Flat flat = Flat::no;

  // About where the line of the next word starts.
  std::size_t position() const { return breaks_ > 0 ? out_.size() : out_.rfind('\n') + 1; }
  std::string take() { return std::move(out_); }

 private:
  struct Indent {
    std::string first, rest;
    bool used = false;
  };

  void catch_up();
  void start_line();
  bool is_fresh() const { return !indents_.empty() && !indents_.back().used; }

  std::string out_;
  std::vector<Indent> indents_;
  std::vector<std::string_view> marks_;
  int breaks_ = 0;
  bool space_ = false;
};

}  // namespace tenon::fetch
