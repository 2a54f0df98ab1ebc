#pragma once

#include "tools/tool.hpp"

namespace tenon::tools {

BOOST_DEFINE_ENUM_CLASS(CellAction, edit, insert, remove)
BOOST_DEFINE_ENUM_CLASS(CellType, code, markdown, raw)

struct NotebookTool {
  static constexpr std::string_view name = "notebook";
  static constexpr std::string_view description =
      "Edit, insert or remove a cell of a Jupyter notebook (.ipynb) that you have read. Inserting into a file that "
      "does not exist makes a notebook.";

  std::string path;
  CellAction action = CellAction::edit;
  Arg<std::optional<std::int64_t>, "The cell's number, from 1. A new one goes after it: 0 is first, none is last"> cell;
  Arg<std::optional<std::string>, "Its id, in place of the number, which shifts as cells come and go"> id;
  Arg<std::optional<std::string>, "Its whole source"> source;
  Arg<std::optional<std::string>, "Or a piece of its source, to replace by new_string"> old_string;
  std::optional<std::string> new_string;
  Arg<std::optional<CellType>, "A new cell is code unless you say"> type;

  Intent intent() const;
  ToolResult run(Context& context) const;
  std::vector<FileDiff> preview(Context& context) const;
};
BOOST_DESCRIBE_STRUCT(NotebookTool, (), (path, action, cell, id, source, old_string, new_string, type))

}  // namespace tenon::tools
