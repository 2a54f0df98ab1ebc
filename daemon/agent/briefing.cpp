#include "daemon/agent/briefing.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/choice.hpp"
#include "daemon/agent/role.hpp"
#include "daemon/agent/shelves.hpp"
#include "daemon/library/digest.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/container.hpp"
#include "tools/shell/runner.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

// Instructions may fill about a quarter of the window, at four bytes a token.
std::string fitted(const Instructions& instructions, const providers::Model& model) {
  return std::string(head(instructions.text, model.context));
}

std::string today() { return fmt::format("Today is {}.", date_today()); }

}  // namespace

const extensions::AgentSpec& Briefing::agent() const {
  const std::string name = session_.state().setting("agent");
  if (agent_ == nullptr) return *(agent_ = &catalogue_->agent(name));
  if (const auto* chosen = catalogue_->find_agent(name)) agent_ = chosen;  // A file newer than the turn must wait.
  return *agent_;
}

void Briefing::open_turn(const providers::Model& model) {
  const session::State& state = session_.state();
  if (std::ranges::count(state.todos, TodoStatus::completed, &Todo::status) == std::ssize(state.todos))
    set("approved", "");
  warn(instructions_, model);
  catch_up(model);
  tell_of_files(model);
  if (const auto told = shelf_line_in(state.prefix.tools);
      told && (state.notes.contains("shelf") || *told != shelf_line_))
    note("shelf", "What tool_search finds has changed. " + (shelf_line_.empty() ? "It has nothing." : shelf_line_));
  const std::string text = session_.secrets.hidden(fitted(instructions_, model));
  const std::string_view system = state.prefix.system;
  const std::string_view undated = system.substr(0, system.rfind('\n'));
  if (state.notes.contains("instructions") || !undated.ends_with(system_text(session_.cwd(), text))) {
    note("instructions", "The instructions are now these, and no others:\n" + text);
  }
  if (const auto container = session_.runner().container(); container || state.notes.contains("container")) {
    note("container", container ? "Your commands run in a container of the image " + container->image +
                                      ", which has only the project's folder."
                                : "Your commands run on the user's machine again.");
  }
  if (state.notes.contains("date") || !system.ends_with(today())) note("date", today());
  if (state.turn_seq == 0) {
    const std::string digest = library::memory_digest(session_.store(), session_.cwd(), model.context / 4);
    if (!digest.empty()) note("memory", digest);
  }
  if (const std::string goal = state.setting("goal"); !goal.empty()) note("goal", session::goal_note(goal).text);
  if (state.last_end && state.last_end->stop == Stop::cancelled) {
    session_.append(Note{"interrupt", "The user interrupted your last turn."});
  }
}

void Briefing::catch_up(const providers::Model& model) {
  const session::State& state = session_.state();
  // A model calls only the tools that it was offered, so a note would not do.
  const bool lacks_doors = !shelf_line_.empty() && !shelf_line_in(state.prefix.tools) && agent().may_use("tool_search");
  if (lacks_doors || state.prefix.model != model.name() || state.prefix.account != account_of(model) ||
      state.prefix_seq < std::max(state.rewrite_seq, state.folder_seq) || agent_in(state.prefix) != agent().name) {
    new_prefix(model);
  }
  if (session::window_of(state) != model.context) session_.append(Setting{"window", std::to_string(model.context)});
  narrow();
  if (const std::string style = state.setting("style"); !style_note(style).empty() || state.notes.contains("style"))
    note("style", std::string(style_note(style).empty() ? "Reply at your usual length again." : style_note(style)));
  const bool agent_plans = state.setting("agent_mode") == "plan" && agent().may_use("present_plan");
  const policy::Mode& mode = policy::mode_named(agent_plans ? "plan" : state.setting("mode"));
  if (!mode.note.empty()) {
    note("mode", std::string(mode.note));
  } else if (state.notes.contains("mode")) {
    note("mode",
         state.setting("agent_mode") == "plan" ? "Plan mode is off." : "Plan mode is off: you may change files.");
  }
}

void Briefing::new_prefix(const providers::Model& model, bool drop_media) {
  const session::State& state = session_.state();
  const auto editing = providers::writes_patches(model) ? tools::Editing::patches : tools::Editing::replacements;
  std::vector<ToolSpec> offered = tools::tool_specs(editing);
  add_shelf_doors(offered, shelf_line_, model.context);
  choose_tools(offered, *catalogue_, agent());
  // The first date is not a note, as small models answer a note in place of the prompt.
  std::string system = Role{*catalogue_, agent(), model, session_.cwd()}.text(offered) +
                       system_text(session_.cwd(), fitted(instructions_, model)) + '\n' + today();
  session_.append(Prefix{model.name(), account_of(model), std::move(system), std::move(offered),
                         drop_media ? state.last + 1 : state.prefix.media_from});
}

std::vector<fs::path> Briefing::unvisited(const std::set<fs::path>& folders) {
  const fs::path root = session_.cwd();
  std::vector<fs::path> found;
  for (fs::path folder : folders) {
    for (; folder != root && is_inside(folder, root) && visited_.insert(folder).second; folder = folder.parent_path()) {
      found.push_back(folder);
    }
  }
  std::ranges::sort(found);
  return found;
}

void Briefing::add_instructions(const fs::path& folder, const Instructions& instructions,
                                const providers::Model& model) {
  warn(instructions, model);
  if (!instructions.text.empty())
    note(std::string(session::rules_topic) + to_utf8(folder),
         "For files in this folder:" + fitted(instructions, model));
}

bool Briefing::has_project_instructions() const { return instructions_.of_project; }

// Of the files of skills and agents, the model hears what has changed, and the user what is newly wrong.
void Briefing::tell_of_files(const providers::Model& model) {
  const session::State& state = session_.state();
  const Role role{*catalogue_, agent(), model, session_.cwd()};
  for (const auto& [topic, news] :
       {std::pair("agent", role.news_of_agent(state.prefix, state.notes.contains("agent"))),
        std::pair("skills", role.news_of_skills(state.prefix, state.notes.contains("skills")))}) {
    if (!news.empty()) note(topic, news);
  }

  if (std::ssize(agent().prompt) > model.context)
    session_.notify(fmt::format("The agent's prompt was cut to {} KB to fit {}.", model.context / 1000, model.name()));

  constexpr std::size_t most = 5;
  const std::vector<std::string>& problems = catalogue_->problems;
  const std::string mark = problems.empty() ? "" : fingerprint(fmt::to_string(fmt::join(problems, "\n")));
  if (mark == state.setting("problems") || !state.setting("parent").empty()) return;
  set("problems", mark);
  for (std::size_t n = 0; n < std::min(problems.size(), most); ++n) session_.notify(problems[n]);
  if (problems.size() > most) session_.notify(fmt::format("/skills names {} more problems.", problems.size() - most));
}

// An approved plan lifts the mode of the agent that made it, until its steps are done.
void Briefing::narrow() {
  if (session_.state().setting("approved") != agent().name) set("approved", "");
  set("agent_mode", session_.state().setting("approved").empty() ? agent().mode : "");
}

void Briefing::set(const std::string& name, const std::string& value) {
  if (session_.state().setting(name) != value) session_.append(Setting{name, value});
}

void Briefing::note(const std::string& topic, const std::string& text) {
  const auto last = session_.state().notes.find(topic);
  if (last == session_.state().notes.end() || last->second != session_.secrets.hidden(text))
    session_.append(Note{topic, text});
}

void Briefing::warn(const Instructions& instructions, const providers::Model& model) {
  for (const std::string& warning : instructions.warnings) session_.notify(warning);
  if (std::ssize(instructions.text) > model.context) {
    session_.notify(fmt::format("The instructions were cut to {} KB to fit {}.", model.context / 1000, model.name()));
  }
}

}  // namespace tenon::agent
