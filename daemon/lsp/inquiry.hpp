#pragma once

#include "daemon/lsp/access.hpp"

namespace tenon::lsp {

struct Place {
  fs::path file;
  json::value position;

  // As the parameters of a request.
  json::object params() const;
};

// The project's files that have this text, as far as the call may read them.
std::vector<fs::path> files_with(tools::Context& context, const std::string& text, bool is_whole_name);

// One call's questions to a server, which is its alone meanwhile and has caught up with the files.
class Inquiry {
 public:
  Inquiry(const Access& access, std::shared_ptr<Server> server);

  // Returns its text. Throws Error if it has none.
  std::string open(const fs::path& file);

  // Of `symbol` on that line, which counts from 1. Throws Error, quoting the line, if it is not there.
  Place place_on_line(const fs::path& file, const std::string& symbol, std::int64_t line);
  // Of each declaration of that name: in a file, or in the project if that is empty.
  std::vector<Place> declarations(const fs::path& file, const std::string& symbol);

  json::value ask(std::string_view method, const json::value& params);

  // For a question on the whole project, of which a server without an index knows only the open files: asks, opens
  // those of `mentions` that the answer leaves out, and asks again.
  json::value ask_widely(std::string_view method, const json::value& params, const std::vector<fs::path>& mentions,
                         std::chrono::seconds time_to_index);

  bool may_show(const fs::path& file) const;  // Its name and lines, if not its text.

  const Access& access;
  const std::shared_ptr<Server> server;
  std::string doubt;          // Why an answer may be incomplete.
  bool is_cut_short = false;  // The server had no time to read all that it should.

 private:
  // Has it read the files, some at a time. `subject` stays open. Returns how many there was no time for.
  std::size_t have_read(const std::vector<fs::path>& files, const fs::path& subject, Clock::time_point deadline);

  const std::shared_ptr<void> turn_;
};

// From a Location, a LocationLink, a symbol, or a list of one of these.
std::vector<Place> places_in(Peek answer, const tools::Workspace& workspace);

}  // namespace tenon::lsp
