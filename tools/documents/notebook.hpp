// A Jupyter notebook. A change gives the whole new text, in which all else has kept its bytes. Cells count from 0 here.
#pragma once

#include <optional>

#include "tools/documents/json_spans.hpp"

namespace tenon::tools {

class Notebook {
 public:
  struct Cell {
    std::string_view whole;
    std::vector<JsonSpan> members;
    std::string type, id, source;
  };

  static constexpr std::string_view blank =
      "{\n \"cells\": [],\n \"metadata\": {},\n \"nbformat\": 4,\n \"nbformat_minor\": 5\n}\n";

  // The text must outlive it. Throws BadInput, saying what is wrong with it.
  explicit Notebook(std::string_view text);

  const std::vector<Cell>& cells() const { return cells_; }

  // A code cell loses its outputs, which the new source has not made.
  std::string with_source(std::size_t at, std::string_view source, std::string_view type) const;
  // It gets `id` if the notebook's version has ids.
  std::string with_new_cell(std::size_t at, std::string_view source, std::string_view type, std::string_view id) const;
  std::string without_cell(std::size_t at) const;

 private:
  std::string replaced(std::string_view piece, std::string_view by) const;
  std::string line_break(int depth) const;
  std::string enclosed(std::string_view brackets, const std::vector<std::string>& items, int depth) const;
  std::string source_json(std::string_view source) const;
  std::string cell_json(std::vector<JsonSpan> kept, std::string_view source, std::string_view type) const;

  std::string_view text_;
  std::string_view list_;  // Of the cells.
  std::vector<Cell> cells_;
  std::string_view newline_, indent_;  // Both are empty where all is on one line.
  bool has_ids_ = false;
};

struct NotebookView {
  struct Plot {
    std::string label;  // The line that stands for it in the text.
    std::string base64;
  };
  std::string text;
  std::vector<Plot> plots;
};

// Each cell's source, and what it printed and drew. Throws BadInput.
NotebookView view_of(const Notebook& notebook);

}  // namespace tenon::tools
