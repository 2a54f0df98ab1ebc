#include "tools/documents/notebook_tool.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/documents/notebook.hpp"
#include "tools/files/placeholder.hpp"
#include "tools/files/plan.hpp"
#include "tools/workspace/excerpt.hpp"

namespace tenon::tools {
namespace {

// From 1. Zero is the place before the first.
std::size_t cell_meant(const NotebookTool& call, const std::vector<Notebook::Cell>& cells) {
  if (const std::string id = call.id->value_or(""); !id.empty()) {
    const auto count = std::ranges::count(cells, id, &Notebook::Cell::id);
    if (count != 1) throw Error(fmt::format("{} cells have the id {}. Give its number.", count, summary(id, 64)));
    return std::ranges::find(cells, id, &Notebook::Cell::id) - cells.begin() + 1;
  }
  const std::int64_t number = call.cell->value_or(std::ssize(cells));
  if (number < (call.action == CellAction::insert ? 0 : 1) || number > std::ssize(cells))
    throw Error(fmt::format("There is no cell {}: the notebook has {}, counted from 1.", number, cells.size()));
  return number;
}

std::string source_meant(const NotebookTool& call, std::string source, const Host& host) {
  const std::string old = call.old_string->value_or("");
  if (old.empty()) return call.source->value_or(source);
  const std::size_t at = source.find(old);
  if (at == npos) throw Error("old_string is not in that cell. " + describe_nearest(source, old));
  if (source.find(old, at + 1) != npos) throw Error("old_string is in that cell more than once. Give more of it.");
  for (const std::string& key : host.hidden_keys()) {
    if (source.find(key, at - std::min(at, key.size() - 1)) < at + old.size())
      throw Error("old_string is in a key that is hidden from you. Match more of the text around what you mean.");
  }
  return source.replace(at, old.size(), call.new_string.value_or(""));
}

Notebook notebook_in(const Plan::File& file) {
  try {
    return Notebook(trim(file.original.text()).empty() ? Notebook::blank : file.original.text());
  } catch (const BadInput& error) {
    throw Error(fmt::format("{} is damaged: {}. Mend it with edit.", file.name, error.what()));
  }
}

// Returns what to report.
std::string change_cell(const NotebookTool& call, Plan::File& file, const Host& host) {
  if (!file.bytes && call.action != CellAction::insert) throw Error(file.name + " does not exist.");
  file.check_current();  // Its cells may have moved.
  const Notebook notebook = notebook_in(file);
  const std::size_t number = cell_meant(call, notebook.cells());
  const std::string_view moved = number < notebook.cells().size() ? " The later cells' numbers have shifted." : "";
  file.exists = true;
  if (call.action == CellAction::remove) {
    file.text = notebook.without_cell(number - 1);
    return fmt::format("Removed cell {} of {}.{}", number, file.name, moved);
  }
  if (call.action == CellAction::insert) {
    const std::string source = call.source->value_or("");
    const std::string id = fingerprint(file.text + source).substr(0, 8);  // The same in the preview.
    file.text = notebook.with_new_cell(number, source, name_of(call.type->value_or(CellType::code)), id);
    const bool has_id = file.text.find(id) != npos;
    return fmt::format("Inserted cell {}{} in {}.{}", number + 1, has_id ? ", id " + id + ',' : "", file.name, moved);
  }
  const Notebook::Cell& cell = notebook.cells()[number - 1];
  const std::optional<CellType> type = *call.type;
  const std::string source = source_meant(call, cell.source, host);
  refuse_placeholders(fmt::format("cell {} of {}", number, file.name), cell.source, source);
  file.text = notebook.with_source(number - 1, source, type ? name_of(*type) : cell.type);
  if (file.text == file.original.text()) return fmt::format("Cell {} of {} is like that already.", number, file.name);
  const bool had_outputs = !spans_in(span_named(cell.members, "outputs")).empty();
  return fmt::format("Edited cell {} of {}.{}", number, file.name, had_outputs ? " Its outputs were cleared." : "");
}

}  // namespace

Intent NotebookTool::intent() const {
  if (!lowercase(path).ends_with(".ipynb")) throw BadInput("path: expected a name that ends in .ipynb");
  if (action != CellAction::insert && !*cell && id->value_or("").empty()) throw BadInput("cell or id is missing");
  const bool has_piece = !old_string->value_or("").empty();
  if (action == CellAction::insert && !*source) throw BadInput("source is missing");
  if (action == CellAction::edit && (has_piece ? !new_string || !source->value_or("").empty() : !*source && !*type))
    throw BadInput("expected either source, or old_string and new_string");
  return intent_to_edit({path});
}

ToolResult NotebookTool::run(Context& context) const {
  Plan plan(context.workspace, {path});
  return plan.carry_out(change_cell(*this, plan.file(0), context.host));
}

std::vector<FileDiff> NotebookTool::preview(Context& context) const {
  Plan plan(context.workspace, {path});
  change_cell(*this, plan.file(0), context.host);
  return plan.diffs();
}

}  // namespace tenon::tools
