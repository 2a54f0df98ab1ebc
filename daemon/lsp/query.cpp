#include <fmt/ranges.h>

#include "daemon/lsp/inquiry.hpp"
#include "daemon/lsp/inspection.hpp"
#include "daemon/lsp/tools.hpp"
#include "protocol/types/codec.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/diff.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_declarations = 8;  // Of one name, that are asked about.
constexpr std::size_t max_problems_shown = 100;
constexpr std::chrono::seconds time_to_index{10};

std::string_view kind_of_symbol(Peek symbol) {
  constexpr std::string_view names[] = {
      "symbol",      "file",   "module",    "namespace", "package",  "class",    "method", "property", "field",
      "constructor", "enum",   "interface", "function",  "variable", "constant", "string", "number",   "boolean",
      "array",       "object", "key",       "null",      "member",   "struct",   "event",  "operator", "type"};
  const std::int64_t kind = symbol["kind"].integer();
  return names[kind > 0 && kind < std::ssize(names) ? kind : 0];
}

std::int64_t line_of(Peek position) { return std::clamp<std::int64_t>(position["line"].integer(), 0, 1 << 30) + 1; }

// In the order of the file, and without the locals of functions.
void append_outline(Peek symbols, std::size_t depth, std::string& text) {
  std::multimap<std::int64_t, Peek> by_line;
  for (const json::value& item : symbols.items()) {
    const Peek each(item);
    by_line.emplace(line_of((each["location"] ? each["location"]["range"] : each["selectionRange"])["start"]), each);
  }
  for (const auto& [line, each] : by_line) {
    const std::string_view kind = kind_of_symbol(each);
    text += fmt::format("{}: {:{}}{} {}\n", line, "", 2 * depth, kind, summary(each["name"].text(), 200));
    if (kind != "function" && kind != "method" && kind != "constructor")
      append_outline(each["children"], depth + 1, text);
  }
}

// A string, an object with one as its value, or a list of those.
std::string hover_text(Peek contents) {
  std::string text(contents["value"] ? contents["value"].text() : contents.text());
  for (const json::value& part : contents.items()) text += hover_text(Peek(part)) + '\n';
  return std::string(trim(text));
}

// Answers one query, from each server that it concerns.
class Answering {
 public:
  Answering(const Query& query, tools::Context& context)
      : action_(query.action),
        symbol_(trim(query.symbol->value_or(""))),
        line_(query.line->value_or(0)),
        access_(context),
        workspace_(context.workspace),
        file_(query.path->value_or("").empty() ? fs::path() : workspace_.resolve(query.path->value_or(""))) {
    if (std::error_code missing; fs::is_directory(file_, missing)) file_.clear();
  }

  std::string answer() {
    if (const std::optional<Problems> found = action_ == Action::diagnostics ? editors_problems() : std::nullopt)
      return listed(*found, "the user's editor");
    for (const std::shared_ptr<Server>& server : concerned()) {
      Inquiry inquiry(access_, server);
      take_from(inquiry);
      if (!inquiry.doubt.empty()) notes_ += fmt::format("[This may be incomplete: {}.]\n", inquiry.doubt);
    }
    for (const auto& [file, lines] : found_) append_lines(file, lines);
    if (text_.empty()) text_ = fmt::format("No {} found. Try grep.\n", name_of(action_));
    if (const std::size_t limit = access_.context.output_limit; text_.size() > limit) {
      text_.resize(first_words(text_, limit).size());
      text_ += "\n[The rest is left out.]\n";
    }
    return printable(trim(text_ + notes_));
  }

 private:
  std::vector<std::shared_ptr<Server>> concerned() {
    if (!file_.empty()) return {access_.require_for(file_)};
    if (action_ == Action::diagnostics || symbol_.empty()) throw Error("path must name a file.");
    mentions_ = files_with(access_.context, std::string(last_name(symbol_)), action_ != Action::symbols);
    std::vector<Kind> kinds = kinds_of(access_.config);
    std::erase_if(kinds, [&](const Kind& kind) {
      return std::ranges::none_of(mentions_, [&](const fs::path& file) { return kind.serves(file); });
    });
    const auto is_missing = [&](const Kind& kind) { return !access_.is_installed(kind); };
    if (!std::ranges::all_of(kinds, is_missing)) {
      for (const Kind& kind : kinds) {
        if (is_missing(kind))
          notes_ += fmt::format("[The files of {} are left out: it is not installed.]\n", kind.name);
      }
      std::erase_if(kinds, is_missing);
    }
    std::vector<std::shared_ptr<Server>> all;
    all.reserve(kinds.size());
    for (const Kind& kind : kinds) all.push_back(access_.require(kind));
    return all;
  }

  void take_from(Inquiry& inquiry) {
    if (action_ == Action::diagnostics) return take_problems(inquiry);
    if (action_ == Action::symbols) return file_.empty() ? take_symbols(inquiry) : take_outline(inquiry);
    for (const Place& place : places_of_symbol(inquiry)) {
      inquiry.open(place.file);
      if (action_ == Action::hover) {
        take_hover(inquiry, place);
        continue;
      }
      json::object params = place.params();
      if (action_ == Action::references) params["context"] = json::object{{"includeDeclaration", true}};
      const json::value answer = ask_about(inquiry, params);
      std::vector<Place> places = places_in(Peek(answer), workspace_);
      if (action_ == Action::definition && is_declaration_) places.push_back(place);
      for (const Place& each : places) {
        if (inquiry.may_show(each.file)) found_[each.file].insert(line_of(Peek(each.position)));
      }
    }
  }

  json::value ask_about(Inquiry& inquiry, const json::value& params) {
    if (action_ == Action::definition) return inquiry.ask("textDocument/definition", params);
    if (mentions_.empty()) mentions_ = files_with(access_.context, std::string(last_name(symbol_)), true);
    return inquiry.ask_widely(action_ == Action::references ? "textDocument/references" : "textDocument/implementation",
                              params, mentions_, time_to_index);
  }

  std::vector<Place> places_of_symbol(Inquiry& inquiry) {
    if (line_ > 0 && !file_.empty()) return {inquiry.place_on_line(file_, symbol_, line_)};
    std::vector<Place> places = inquiry.declarations(file_, symbol_);
    is_declaration_ = !places.empty();
    if (places.empty() && !file_.empty()) {  // It is only used there.
      const std::string text = inquiry.open(file_);
      const std::size_t at = find_word(text, last_name(symbol_));
      if (at == npos) throw Error(fmt::format("{} does not have \"{}\".", workspace_.display(file_), symbol_));
      places.push_back({file_, Positions(text).position_of(at)});
    }
    if (places.size() > 1 && action_ != Action::definition)
      notes_ += fmt::format("[{} declarations have this name. Give path and line for one.]\n", places.size());
    places.resize(std::min(places.size(), max_declarations));
    return places;
  }

  // It would quote a file that may not be read, if the symbol is from there.
  void take_hover(Inquiry& inquiry, const Place& place) {
    const json::value origin = inquiry.ask("textDocument/definition", place.params());
    for (const Place& each : places_in(Peek(origin), workspace_)) {
      if (!inquiry.may_show(each.file)) throw Error("Permission rules keep its definition from being read.");
    }
    const json::value answer = inquiry.ask("textDocument/hover", place.params());
    const std::string text = hover_text(Peek(answer)["contents"]);
    if (!text.empty() && text_.find(text) == npos)
      text_ += fmt::format("{}:{}:\n{}\n", workspace_.display(place.file), line_of(Peek(place.position)), text);
  }

  void take_outline(Inquiry& inquiry) {
    inquiry.open(file_);
    const json::value symbols = inquiry.ask("textDocument/documentSymbol", Place{file_}.params());
    std::string outline;
    append_outline(Peek(symbols), 0, outline);
    for (const std::string_view line : tools::split_lines(outline)) {
      if (lowercase(line).find(lowercase(symbol_)) != npos) text_ += line;
    }
  }

  void take_symbols(Inquiry& inquiry) {
    const json::value symbols =
        inquiry.ask_widely("workspace/symbol", json::object{{"query", symbol_}}, mentions_, time_to_index);
    for (const json::value& item : Peek(symbols).items()) {
      const Peek each(item);
      const std::string_view container = each["containerName"].text();
      for (const Place& place : places_in(each, workspace_)) {
        if (!access_.is_in_project(place.file) || !inquiry.may_show(place.file)) continue;
        text_ += fmt::format("{}:{}: {} {}{}{}\n", workspace_.display(place.file), line_of(Peek(place.position)),
                             kind_of_symbol(each), summary(each["name"].text(), 200), container.empty() ? "" : " in ",
                             summary(container, 200));
      }
    }
  }

  std::optional<Problems> editors_problems() const {
    const Showing showing = editor_showing(access_.host.session, file_);
    if (!showing.checks_it) return std::nullopt;
    return examiner_of(showing.editor, workspace_, {})->problems(file_);
  }

  void take_problems(Inquiry& inquiry) {
    Server& server = *inquiry.server;
    inquiry.open(file_);
    if (!server.diagnose(file_, access_.context.stop)) inquiry.doubt = server.launch.kind.name + " did not report";
    text_ = listed(server.problems(file_), server.launch.kind.name) + '\n';
  }

  std::string listed(const Problems& problems, std::string_view finder) const {
    const std::string name = workspace_.display(file_);
    if (problems.empty()) return fmt::format("{} has no errors or warnings, says {}.", name, finder);
    return describe({{name, problems}}, max_problems_shown);
  }

  void append_lines(const fs::path& file, const std::set<std::int64_t>& lines) {
    const bool is_wanted = text_.size() <= access_.context.output_limit && access_.host.may_read(file);
    const std::string text = is_wanted ? text_to_serve(workspace_, file).value_or("") : "";
    const Positions positions(text);
    for (const std::int64_t line : lines) {
      const std::string code = abridged(positions.line(line - 1), 200);
      text_ += fmt::format("{}:{}{}{}\n", workspace_.display(file), line, code.empty() ? "" : ": ", code);
    }
  }

  const Action action_;
  const std::string symbol_;
  const int line_;
  const Access access_;
  const tools::Workspace& workspace_;
  fs::path file_;
  std::vector<fs::path> mentions_;
  bool is_declaration_ = false;
  std::map<fs::path, std::set<std::int64_t>> found_;
  std::string text_, notes_;
};

}  // namespace

tools::Intent Query::intent() const {
  const std::string file = path->value_or(""), named = symbol->value_or("");
  const bool is_about_file = !file.empty() && (action == Action::symbols || action == Action::diagnostics);
  if (action == Action::diagnostics && file.empty()) throw BadInput("path is missing");
  if (!is_about_file && last_name(named).empty()) throw BadInput("symbol must be a name");
  if (named.size() > 500) throw BadInput("symbol is longer than 500 bytes");
  const std::string_view action_name = name_of(action);
  return {ToolKind::search,
          fmt::format("Find {} of {}", action == Action::hover ? "the type" : action_name,
                      summary(is_about_file ? file : named, 80)),
          {file.empty() ? "." : file}};
}

ToolResult Query::run(tools::Context& context) const {
  return outlasting_a_crash([&] { return ToolResult::ok(Answering(*this, context).answer()); });
}

}  // namespace tenon::lsp
