#include <limits>

#include <fmt/chrono.h>

#include "clients/cli/client.hpp"
#include "clients/cli/console.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/memory_methods.hpp"

namespace tenon::cli {
namespace {

int id_in(const Given& given) { return given.number("ID", 1, std::numeric_limits<int>::max()).value_or(0); }

int list_notes(const Home& home, const Given& given) {
  method::ListMemory request{.cwd = absolute_path(), .regex = given.has("--regex")};
  if (given.has("WORDS")) request.query = joined(given, "WORDS");
  const auto [project, notes] = Client::open(home).call(request);
  if (given.has("--json")) return print_json(to_json(notes));
  std::string lines;
  for (const method::MemoryNote& note : notes) {
    lines += fmt::format("{:>4}  {:%F}  {:<7}  {}\n", note.id, local_time(note.time), note.user ? "user" : "project",
                         note.text);
  }
  if (notes.empty() && request.query) {
    print_error("No note fits.\n");
  } else if (notes.empty()) {
    print_error(printable(fmt::format(
        "There are no notes for {}. `tenon memory add TEXT` makes one; if the folder was renamed, see `tenon move`.\n",
        project)));
  }
  print(printable(lines));
  return 0;
}

int add_note(const Home& home, const Given& given) {
  const method::AddMemory request{absolute_path(), joined(given, "TEXT"), given.has("--user")};
  print(fmt::format("Saved as note {}.\n", Client::open(home).call(request).id));
  return 0;
}

int edit_note(const Home& home, const Given& given) {
  const method::EditMemory request{absolute_path(), id_in(given), joined(given, "TEXT")};
  Client::open(home).call(request);
  return 0;
}

int delete_note(const Home& home, const Given& given) {
  const method::DeleteMemory request{absolute_path(), id_in(given)};
  Client::open(home).call(request);
  return 0;
}

}  // namespace

Commands memory_commands() {
  const Parameter id{"ID", "The note's number", "", Times::required};
  const Parameter text{"TEXT", "One fact or preference", "", Times::many};
  return {
      {"memory", "List the notes that sessions in this project start with", list_notes, {json_flag()}},
      {"memory list",
       "List the notes, or those that hold some words",
       list_notes,
       {{"WORDS", "", "", Times::many}, {"--regex", "Take WORDS as a regular expression"}, json_flag()}},
      {"memory add", "Add a note", add_note, {text, {"--user", "For all projects"}}},
      {"memory edit", "Replace a note's text", edit_note, {id, text}},
      {"memory delete", "Delete a note", delete_note, {id}},
  };
}

}  // namespace tenon::cli
