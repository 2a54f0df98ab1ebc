// Which files a rename changes is known only once the server has answered. So the call itself only reads, and then
// makes an edit that hooks, policy, the user and undo see like any other.
#include <fmt/ranges.h>

#include "daemon/agent/own_call.hpp"
#include "daemon/lsp/inquiry.hpp"
#include "daemon/lsp/tools.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/plan.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_renamed_files = 500;
constexpr std::size_t max_files_named = 20;

struct Renamed {
  std::string before, after;
  std::size_t places = 0;
};
using Renaming = std::map<fs::path, Renamed>;

// With links resolved.
EditsByFile edits_to_make(Peek answer, const tools::Workspace& workspace) {
  EditsByFile all;
  for (const auto& [file, edits] : edits_by_file(answer)) {
    json::array& known = all[workspace.resolve(file.native())];
    known.insert(known.end(), edits.begin(), edits.end());
  }
  if (all.empty()) throw Error("The language server finds nothing to rename there.");
  if (all.size() > max_renamed_files)
    throw Error(fmt::format("This would change {} files, and the limit is {}.", all.size(), max_renamed_files));
  return all;
}

// A server reads a file that is not open in its own way, and may know it only from an old index.
bool fit_unopened(const json::array& edits, const fs::path& file, const std::string& text, std::string_view name) {
  if (tools::buffers().find(file) || read_file(file, max_served_size) != for_server(text)) return false;
  const Positions positions(text);
  return std::ranges::all_of(edits, [&](const json::value& edit) {
    const Peek range = Peek(edit)["range"];
    const std::size_t begin = positions.offset_of(range["start"]);
    return find_word(text, name, begin) == begin && positions.offset_of(range["end"]) == begin + name.size();
  });
}

std::string some_files(const std::vector<fs::path>& files, const tools::Workspace& workspace) {
  std::vector<std::string> names;
  for (const fs::path& file : files) {
    if (names.size() < max_files_named) names.push_back(workspace.display(file));
  }
  const std::size_t more = files.size() - names.size();
  return fmt::format("{}{}", fmt::join(names, ", "), more > 0 ? fmt::format(" and {} more", more) : "");
}

class Renamer {
 public:
  Renamer(const Rename& call, tools::Context& context)
      : call_(call), name_(last_name(*call.symbol)), access_(context), workspace_(context.workspace) {}

  ToolResult run() {
    mentions_ = files_with(access_.context, name_, true);
    renaming_ = outlasting_a_crash([this] { return work_out(); });
    tools::Call edit{.intent = {ToolKind::edit, call_.intent().title}, .tool = "edit"};
    json::array edits;
    for (const auto& [file, renamed] : renaming_) {
      edit.intent.paths.push_back(file);
      edits.push_back(json::object{{"path", to_utf8(file)}, {"old_string", name_}, {"new_string", call_.new_name}});
    }
    edit.preview = [&](tools::Context& context) {
      tools::Plan plan(workspace_, edit.intent.paths, tools::Plan::Reading::needless);
      fill(plan, context);
      return plan.diffs();
    };
    const auto run = [&](const auto& /*plain_edit*/, tools::Context& context) {
      tools::Plan plan(workspace_, edit.intent.paths, tools::Plan::Reading::needless);
      const std::string review = fill(plan, context);
      ToolResult result = plan.carry_out(report().append(first_words(review, context.output_limit)));
      tools::buffers().files_changed();
      return result;
    };
    edit.run = agent::Surrounded{run, agent::Arguments::exact};
    agent::CallHost& host = access_.host;
    const ToolCall as_edit{host.call.id, "edit", serialize(json::object{{"edits", edits}})};
    return session::on_loop([&] { return agent::CallHost(host.session, as_edit, edit, host.rules); }).execute();
  }

 private:
  // At an import some servers make an alias, and without an index they may miss the definition.
  Renaming work_out() {
    const fs::path file = workspace_.resolve(call_.path);
    Inquiry inquiry(access_, access_.require_for(file));
    const Place place = inquiry.place_on_line(file, *call_.symbol, *call_.line);
    Renaming renaming = rename_at(place, inquiry);
    const std::optional<Place> origin = definition_of(place, inquiry);
    if (!origin || renaming.contains(origin->file)) return renaming;
    if (!inquiry.may_show(origin->file)) throw Error("Refused: permission rules keep its definition from being read.");
    renaming = rename_at(*origin, inquiry);
    if (renaming.contains(file)) return renaming;
    throw Error(fmt::format("Nothing was renamed: the language server would not change both {} and {}. Use edit.",
                            workspace_.display(file), workspace_.display(origin->file)));
  }

  // In the project, and under the same name.
  std::optional<Place> definition_of(const Place& place, Inquiry& inquiry) const {
    const json::value answer = inquiry.ask("textDocument/definition", place.params());
    for (Place& each : places_in(Peek(answer), workspace_)) {
      if (!access_.is_in_project(each.file)) continue;
      const std::string text = text_to_serve(workspace_, each.file).value_or("");
      const std::size_t at = Positions(text).offset_of(Peek(each.position));
      if (find_word(text, name_, at) == at) return std::move(each);
    }
    return std::nullopt;
  }

  Renaming rename_at(const Place& place, Inquiry& inquiry) {
    for (int round = 0; round < 3; ++round) {
      if (!inquiry.server->has_open(place.file)) inquiry.open(place.file);
      json::object params = place.params();
      params["newName"] = call_.new_name;
      const json::value answer = inquiry.ask_widely("textDocument/rename", params, mentions_, time_to_answer);
      if (inquiry.is_cut_short)
        throw Error(fmt::format("Nothing was renamed: {}. Try again later, or use edit.", inquiry.doubt));
      if (!inquiry.server->await_index(Clock::now(), access_.context.stop)) continue;  // It has only just begun.
      doubt_ = inquiry.doubt;
      if (std::optional<Renaming> renaming = applied(edits_to_make(Peek(answer), workspace_), inquiry))
        return std::move(*renaming);
    }
    throw Error("Nothing was renamed: the language server's idea of the files differs from what they hold.");
  }

  // Nothing if it must be asked again, now that it has been shown the files which it had not seen as they are.
  std::optional<Renaming> applied(const EditsByFile& all, Inquiry& inquiry) const {
    Renaming renaming;
    Files unseen;
    for (const auto& [file, edits] : all) {
      std::optional<std::string> text = text_to_serve(workspace_, file);
      if (!text) throw Error(fmt::format("Nothing was renamed: {} is missing or too large.", workspace_.display(file)));
      const Server& server = *inquiry.server;
      if (server.has_open(file) ? !server.has_seen(file, *text) : !fit_unopened(edits, file, *text, name_)) {
        unseen.insert(file);
      } else {
        std::string after = with_edits(*text, edits);
        renaming[file] = {std::move(*text), std::move(after), edits.size()};
      }
    }
    for (const fs::path& file : unseen) inquiry.open(file);
    return unseen.empty() ? std::optional(std::move(renaming)) : std::nullopt;
  }

  // Returns what the formatter did.
  std::string fill(tools::Plan& plan, const tools::Context& context) const {
    std::size_t n = 0;
    for (const auto& [path, renamed] : renaming_) {
      tools::Plan::File& file = plan.file(n++);
      if (file.original.text() != renamed.before)
        throw Error(fmt::format("Nothing was renamed: {} has changed meanwhile. Try again.", file.name));
      file.original.check_addition(call_.new_name);
      file.text = renamed.after;
    }
    plan.check_keys(context);
    return plan.review(context);
  }

  std::string report() const {
    std::vector<fs::path> changed, left;
    std::size_t places = 0;
    for (const auto& [file, renamed] : renaming_) {
      changed.push_back(file);
      places += renamed.places;
    }
    std::ranges::copy_if(mentions_, std::back_inserter(left), [&](const fs::path& file) {
      const auto renamed = renaming_.find(file);
      return renamed == renaming_.end() || find_word(renamed->second.after, name_) != npos;
    });
    std::string text = fmt::format("Renamed {} to {} in {} {}: {}.", name_, call_.new_name, places,
                                   places == 1 ? "place" : "places", some_files(changed, workspace_));
    if (!left.empty()) {
      text += fmt::format("\nThe old name is still in {}. See whether that is a comment, a string or another symbol.",
                          some_files(left, workspace_));
    }
    return doubt_.empty() ? text : fmt::format("{}\n[This may be incomplete: {}.]", text, doubt_);
  }

  const Rename& call_;
  const std::string name_;
  const Access access_;
  const tools::Workspace& workspace_;
  std::vector<fs::path> mentions_;
  Renaming renaming_;
  std::string doubt_;
};

}  // namespace

tools::Intent Rename::intent() const {
  tools::check_file_path(path);
  if (*line < 1) throw BadInput("line counts from 1");
  if (last_name(*symbol).empty() || symbol->size() > 500) throw BadInput("symbol must be a name");
  const std::string_view bare = std::string_view(new_name).substr(new_name.starts_with('#') ? 1 : 0);
  if (bare.empty() || bare.size() > 500 || last_name(bare) != bare) throw BadInput("new_name must be a plain name");
  if (new_name == last_name(*symbol)) throw BadInput("new_name is the name that it has");
  return {ToolKind::other, summary(fmt::format("Rename {} to {}", last_name(*symbol), new_name), 120), {path}};
}

ToolResult Rename::run(tools::Context& context) const { return Renamer(*this, context).run(); }

}  // namespace tenon::lsp
