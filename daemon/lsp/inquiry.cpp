#include "daemon/lsp/inquiry.hpp"

#include <span>

#include <fmt/format.h>

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/folder.hpp"
#include "tools/search/grep.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_opened = 32;  // At a time.

// Each "uri" in an answer, and each key that is one.
void gather_files(const json::value& answer, Files& files) {
  for (const json::value& item : Peek(answer).items()) gather_files(item, files);
  for (const auto& member : Peek(answer).members()) {
    files.insert(file_of(member.key() == "uri" ? Peek(member.value()).text() : std::string_view(member.key())));
    gather_files(member.value(), files);
  }
}

// gopls writes a method as "(*Type).Name", and others put the class into `containerName`. That of a parameter or a
// local is "Type.method".
bool is_named(Peek declared, std::string_view container, std::string_view symbol) {
  const std::string_view name = declared["name"].text(), wanted = last_name(symbol);
  if (last_name(name) != wanted) return false;
  const std::string_view outer = last_name(symbol.substr(0, wanted.data() - symbol.data()));
  const std::string_view around = declared["containerName"].text();
  return outer.empty() || find_word(name, outer) != npos || find_word(container, outer) != npos ||
         find_word(around, outer, around.rfind('.') + 1) != npos;
}

void gather_declared(Peek symbols, std::string_view container, std::string_view symbol, std::vector<Peek>& found) {
  for (const json::value& each : symbols.items()) {
    if (is_named(Peek(each), container, symbol)) found.emplace_back(each);
    gather_declared(Peek(each)["children"], Peek(each)["name"].text(), symbol, found);
  }
}

}  // namespace

json::object Place::params() const {
  return {{"textDocument", json::object{{"uri", uri_of(file)}}}, {"position", position}};
}

std::vector<fs::path> files_with(tools::Context& context, const std::string& text, bool is_whole_name) {
  tools::Grep grep{.pattern = {text}, .ignore_case = !is_whole_name, .literal = {true}, .files_only = true};
  if (is_whole_name && text.find('$') == npos) grep = {.pattern = {fmt::format("\\b{}\\b", text)}, .files_only = true};
  tools::Context roomy = context;
  roomy.output_limit = 200'000;
  const std::string listing = text_of(grep.run(roomy).content);
  std::vector<fs::path> files;
  for (const std::string_view line : tools::split_lines(listing)) {
    fs::path file = context.workspace.absolute(trim(line));
    if (std::error_code remark; fs::is_regular_file(file, remark)) files.push_back(std::move(file));
  }
  return files;
}

Inquiry::Inquiry(const Access& access, std::shared_ptr<Server> server)
    : access(access), server(std::move(server)), turn_(this->server->take_turn(access.context.stop)) {
  this->server->catch_up();
}

std::string Inquiry::open(const fs::path& file) {
  const tools::Workspace& workspace = access.context.workspace;
  if (std::optional<std::string> text = text_to_serve(workspace, file)) {
    server->show(file, *text);
    return std::move(*text);
  }
  if (std::error_code missing; !fs::exists(file, missing)) tools::throw_missing(workspace, file);
  throw Error(fmt::format("{} is no text file of at most {} MiB.", workspace.display(file), max_served_size >> 20));
}

Place Inquiry::place_on_line(const fs::path& file, const std::string& symbol, std::int64_t line) {
  const std::string text = open(file);
  const Positions positions(text);
  const std::string_view code = positions.line(std::max<std::int64_t>(line, 1) - 1), name = last_name(symbol);
  std::size_t at = find_word(code, symbol);
  at = at != npos ? at + (name.data() - symbol.data()) : find_word(code, name);
  if (at != npos) return {file, positions.position_of(code.data() - text.data() + at)};
  throw Error(fmt::format("Line {} of {} does not have \"{}\". It reads: {}", line,
                          access.context.workspace.display(file), summary(symbol, 100), abridged(code, 200)));
}

std::vector<Place> Inquiry::declarations(const fs::path& file, const std::string& symbol) {
  const std::string name(last_name(symbol));
  if (!file.empty()) open(file);
  const json::value symbols = file.empty()
                                  ? ask_widely("workspace/symbol", json::object{{"query", name}},
                                               files_with(access.context, name, true), std::chrono::seconds(10))
                                  : ask("textDocument/documentSymbol", Place{file}.params());
  std::vector<Peek> named;
  gather_declared(Peek(symbols), "", symbol, named);

  std::vector<Place> places;
  for (const Peek each : named) {
    const fs::path in = file.empty() ? file_of(each["location"]["uri"].text()) : file;
    if (!access.is_in_project(in) || !access.host.may_read(access.context.workspace.resolve(in.native()))) continue;
    const std::string text = text_to_serve(access.context.workspace, in).value_or("");
    const Positions positions(text);
    const Peek range = each["selectionRange"] ? each["selectionRange"] : each["location"]["range"];
    if (const std::size_t at = find_word(text, name, positions.offset_of(range["start"])); at != npos)
      places.push_back({in, positions.position_of(at)});
  }
  return places;
}

json::value Inquiry::ask(std::string_view method, const json::value& params) {
  server->await_index(Clock::now(), access.context.stop);
  return server->request(method, params, access.context.stop);
}

std::size_t Inquiry::have_read(const std::vector<fs::path>& files, const fs::path& subject,
                               Clock::time_point deadline) {
  const Clock::time_point last_moment = Clock::now() + time_to_answer;
  std::size_t read = 0;
  for (std::size_t at = 0; at < files.size() && (at == 0 || Clock::now() < deadline); at += max_opened) {
    const auto some = std::span(files).subspan(at, std::min(max_opened, files.size() - at));
    if (!subject.empty()) server->show_current(subject);
    for (const fs::path& file : some) server->show_current(file);
    read += std::ranges::count_if(some, [&](const fs::path& file) {
      return server->answers_for_problems() ||
             (Clock::now() < last_moment && server->diagnose(file, access.context.stop));
    });
  }
  return files.size() - read;
}

json::value Inquiry::ask_widely(std::string_view method, const json::value& params,
                                const std::vector<fs::path>& mentions, std::chrono::seconds time_to_index) {
  const std::stop_token& stop = access.context.stop;
  const std::string& name = server->launch.kind.name;
  const fs::path subject = file_of(Peek(params)["textDocument"]["uri"].text());
  std::vector<fs::path> served, due, closed;
  std::ranges::copy_if(mentions, std::back_inserter(served),
                       [&](const fs::path& file) { return server->launch.kind.serves(file); });
  // It learns of the project from a first file, and what it has not read yet is missing from its answers.
  if (!served.empty() && server->open_files().empty()) server->show_current(served[0]);
  for (const fs::path& file : served)
    (server->has_open(file) || server->is_outdated(file) ? due : closed).push_back(file);
  std::size_t unread = have_read(due, subject, Clock::now() + time_to_index);
  const bool is_indexed = server->await_index(Clock::now() + time_to_index, stop);
  json::value answer = server->request(method, params, stop);

  const auto drop_answered = [&] {
    Files answered;
    gather_files(answer, answered);
    std::erase_if(closed, [&](const fs::path& file) { return answered.contains(file); });
  };
  if (server->keeps_index()) closed.clear();
  drop_answered();
  if (!closed.empty()) {
    const std::size_t most = server->remembers_closed_files() ? closed.size() : std::min(closed.size(), max_opened);
    const auto end = closed.begin() + static_cast<std::ptrdiff_t>(most);
    unread += have_read({closed.begin(), end}, subject, Clock::now() + time_to_index);
    closed.erase(closed.begin(), end);
    answer = server->request(method, params, stop);
    drop_answered();
  }
  if (const std::size_t count = unread + closed.size(); count > 0)
    doubt = fmt::format("{} more files have this name, and {} may not have read them", count, name);
  if (!is_indexed) doubt = name + " is still indexing the project";
  is_cut_short |= unread > 0 || !is_indexed;
  return answer;
}

bool Inquiry::may_show(const fs::path& file) const { return !access.is_in_project(file) || access.host.may_read(file); }

std::vector<Place> places_in(Peek answer, const tools::Workspace& workspace) {
  std::vector<Place> places;
  const auto take = [&](Peek each) {
    if (each["location"]) each = each["location"];
    const fs::path file = file_of(each[each["targetUri"] ? "targetUri" : "uri"].text());
    const Peek start = each[each["targetUri"] ? "targetSelectionRange" : "range"]["start"];
    if (!file.empty()) places.push_back({workspace.resolve(file.native()), start.value()});
  };
  take(answer);
  for (const json::value& each : answer.items()) take(Peek(each));
  return places;
}

}  // namespace tenon::lsp
