// Taking sessions out of the store and putting them in: export, import, deletion, backups and moves.
#include <array>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/chrono.h>
#include <sys/mman.h>
#include <unistd.h>

#include "clients/cli/console.hpp"
#include "clients/cli/figures.hpp"
#include "clients/cli/finding.hpp"
#include "clients/cli/given_text.hpp"
#include "protocol/types/library_methods.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/text.hpp"

namespace tenon::cli {
namespace {

using method::ExportFormat;

ExportFormat format_in(const Given& given) {
  if (const auto named = given.text("--format")) return from_json<ExportFormat>(json::value(*named));
  const std::string ending = lowercase(fs::path(given.text("--output").value_or("")).extension().native());
  if (ending == ".html" || ending == ".htm") return ExportFormat::html;
  return ending == ".json" ? ExportFormat::json : ExportFormat::markdown;
}

int export_session(const Home& home, const Given& given) {
  Client client = Client::open(home);
  method::Export request{session_meant(client, given.text("SESSION")), format_in(given)};
  if (const auto file = given.text("--output"); file && *file != "-") request.path = absolute_path(*file);
  const method::Export::Result result = client.call(request);
  if (result.text) print(::isatty(STDOUT_FILENO) != 0 ? printable(*result.text) : *result.text);
  for (const std::string& loss : result.losses) print_error(printable("Left out: " + loss) + '\n');
  return 0;
}

// An export can be larger than a message, so the daemon reads it from a file that has no name and ends with us.
std::string import_input(const Home& home) {
  const Fd file(::memfd_create("session", MFD_CLOEXEC));
  std::array<char, 65'536> buffer;
  std::size_t size = 0;
  for (ssize_t count = 1; count > 0 && size <= method::Import::largest; size += count) {
    count = ::read(STDIN_FILENO, buffer.data(), buffer.size());
    if (count < 0 || !write_all(file.get(), {buffer.data(), static_cast<std::size_t>(count)})) {
      throw_errno("cannot read standard input");
    }
  }
  const std::string path = fmt::format("/proc/{}/fd/{}", ::getpid(), file.get());
  try {
    return Client::open(home).call(method::Import{path, absolute_path()}).sessionId;
  } catch (const rpc::RpcError& error) {
    throw rpc::RpcError(error.code, boost::replace_all_copy(std::string(error.what()), path, "standard input"));
  }
}

int import_session(const Home& home, const Given& given) {
  const std::string file = given.text("FILE").value_or("");
  const std::string id = file == "-"
                             ? import_input(home)
                             : Client::open(home).call(method::Import{absolute_path(file), absolute_path()}).sessionId;
  print(id + '\n');
  print_error(fmt::format("Imported. `tenon run --resume {}` goes on with it.\n", id));
  return 0;
}

int delete_sessions(const Home& home, const Given& given) {
  if (!given.has("SESSION")) throw BadInput("name the sessions to delete; `tenon sessions` lists them");
  Client client = Client::open(home);
  for (const std::string& id : given.all("SESSION")) {
    client.call(method::DeleteSession{to_utf8(id)});
    print(printable(fmt::format("Deleted {}.\n", id)));
  }
  return 0;
}

int collect(const Home& home, const Given& given) {
  const bool dry_run = given.has("--dry-run");
  const method::Collect::Result done = Client::open(home).call(method::Collect{dry_run});
  const std::string_view verb = dry_run ? "Would delete" : "Deleted";
  json::array expired;
  std::string lines;
  for (const method::Expired& session : done.expired) {
    expired.push_back({{"session_id", session.sessionId}, {"title", session.title}});
    lines += fmt::format("{} {}  {}\n", verb, session.sessionId, session.title);
  }
  if (given.has("--json")) {
    return print_json({{"dry_run", dry_run},
                       {"expired", expired},
                       {"unused_sessions", done.unusedSessions},
                       {"unused_blobs", done.unusedBlobs},
                       {"store_bytes", done.storeBytes},
                       {"undo_bytes", done.undoBytes}});
  }
  lines += fmt::format("{} {}, {} and {}.\n", verb, counted(done.expired.size(), "expired session"),
                       counted(done.unusedSessions, "never-used session"), counted(done.unusedBlobs, "unused blob"));
  lines += fmt::format("{} {} of the store and {} of undo's files.\n", dry_run ? "Would free about" : "Freed",
                       size_text(done.storeBytes), size_text(done.undoBytes));
  print(printable(lines));
  return 0;
}

int back_up(const Home& home, const Given& given) {
  std::string path = absolute_path(given.text("FILE").value_or(""));
  if (std::error_code error; fs::is_directory(path, error)) {
    path = fs::canonical(path) / fmt::format("tenon-{:%F-%H%M%S}.db", local_time(std::time(nullptr)));
  }
  const std::int64_t bytes = Client::open(home).call(method::Backup{path}).bytes;
  print(printable(
      fmt::format("Saved {} to {}.\nTo restore it: `tenon daemon stop`, move {}* away, and copy the backup to {}.\n",
                  size_text(bytes), path, home.store().native(), home.store().native())));
  return 0;
}

std::string contents_of(const method::Belongings& folder) {
  return counted(folder.sessions, "session") + " and " + counted(folder.notes, "note");
}

int move(const Home& home, const Given& given) {
  Client client = Client::open(home);
  if (const auto old = given.text("OLD")) {
    const method::Belongings moved = client.call(
        method::MoveFolder{absolute_path(*old), absolute_path(given.text("NEW").value_or(".")), given.has("--force")});
    if (given.has("--json")) return print_json(to_json(moved));
    print(printable(fmt::format("Moved {} to {}.\n", contents_of(moved), moved.folder)));
    return 0;
  }
  const std::vector<method::Belongings> lost = client.call(method::ListLostFolders{}).folders;
  if (given.has("--json")) return print_json(to_json(lost));
  for (const method::Belongings& each : lost) print(summary(each.folder, 4096) + "  " + contents_of(each) + '\n');
  print_error(lost.empty() ? "Every folder that has sessions or notes is in its place.\n"
                           : "These folders are gone. In the new place of one, run `tenon move OLD`.\n");
  return 0;
}

}  // namespace

Commands upkeep_commands() {
  return {
      {"export",
       "Write a session as Markdown, HTML or JSON",
       export_session,
       {{"SESSION", "By default the last one in this folder"},
        {"--format",
         "By default as FILE ends, or else markdown",
         "FORMAT",
         Times::optional,
         {"markdown", "html", "json"}},
        {"--output,-o", "A new file, in place of standard output", "FILE"}}},
      {"import",
       "Make a session in this folder from an exported one",
       import_session,
       {{"FILE", "From `tenon export --format json`; - is standard input", "", Times::required}}},
      {"delete", "Delete sessions for good", delete_sessions, {{"SESSION", "", "", Times::many}}},
      {"gc",
       "Remove what is no longer needed, and free its space",
       collect,
       {{"--dry-run", "Only say what would be done"}, json_flag()}},
      {"backup",
       "Copy all sessions and notes into one file",
       back_up,
       {{"FILE", "A new file, or a folder to put one in", "", Times::required}}},
      {"move",
       "Bring sessions and notes along after renaming a folder",
       move,
       {{"OLD", "The folder's old name; without it, the folders that are gone are listed"},
        {"NEW", "By default this folder"},
        {"--force", "Although OLD still exists"},
        json_flag()}},
  };
}

}  // namespace tenon::cli
