#include <fmt/format.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/documents/notebook.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_cell_output = 4000;

void add_lines(std::string& text, std::string_view lines) {
  text.append(lines).append(lines.empty() || lines.ends_with('\n') ? "" : "\n");
}

std::string with_middle_cut(const std::string& output) {
  if (output.size() <= max_cell_output) return output;
  const std::string_view start = first_words(output, max_cell_output / 2),
                         end = final_words(output, max_cell_output / 2);
  return fmt::format("{}\n[{} bytes left out]\n{}", start, output.size() - start.size() - end.size(), end);
}

// An error, a stream's text, or the plainest form of a result.
std::string words_of_output(const std::vector<JsonSpan>& output, const std::vector<JsonSpan>& forms) {
  std::string text = span_text(span_named(output, "text"));
  for (const JsonSpan& line : spans_in(span_named(output, "traceback"))) add_lines(text, span_text(line.value));
  if (const std::string error = span_text(span_named(output, "ename")); text.empty() && !error.empty())
    return error + ": " + span_text(span_named(output, "evalue"));
  for (const std::string_view form : {"text/markdown", "text/plain"}) {
    if (text.empty()) text = span_text(span_named(forms, form));
  }
  return text.empty() && !forms.empty() ? fmt::format("[{}]", forms.front().key) : text;
}

}  // namespace

NotebookView view_of(const Notebook& notebook) {
  NotebookView view;
  std::size_t number = 0;
  for (const Notebook::Cell& cell : notebook.cells()) {
    view.text += fmt::format("[Cell {}: {}{}{}]\n", ++number, summary(cell.type, 20), cell.id.empty() ? "" : ", id ",
                             summary(cell.id, 64));
    add_lines(view.text, cell.source);
    std::string printed, drawn;
    for (const JsonSpan& item : spans_in(span_named(cell.members, "outputs"))) {
      const std::vector<JsonSpan> output = spans_in(item.value), forms = spans_in(span_named(output, "data"));
      std::string image = span_text(span_named(forms, "image/png"));
      if (image.empty()) image = span_text(span_named(forms, "image/jpeg"));
      if (image.empty()) {
        add_lines(printed, printable(words_of_output(output, forms)));
        continue;
      }
      std::erase_if(image, [](char c) { return c == '\n' || c == '\r'; });
      view.plots.push_back({fmt::format("[Plot {}]\n", view.plots.size() + 1), std::move(image)});
      drawn += view.plots.back().label;
    }
    if (!printed.empty() || !drawn.empty()) add_lines(view.text, "[Output]\n" + with_middle_cut(printed) + drawn);
  }
  return view;
}

}  // namespace tenon::tools
