#include "daemon/agent/briefing.hpp"

#include <fmt/chrono.h>

#include "daemon/agent/choice.hpp"
#include "daemon/library/digest.hpp"
#include "daemon/policy/modes.hpp"
#include "daemon/session/window.hpp"
#include "protocol/types/local_time.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

// Instructions may fill about a quarter of the window, at four bytes a token.
std::string fitted(const Instructions& instructions, const providers::Model& model) {
  return std::string(head(instructions.text, model.context));
}

std::string today() { return fmt::format("Today is {:%Y-%m-%d}.", local_time(std::time(nullptr))); }

}  // namespace

void Briefing::open_turn(const providers::Model& model) {
  warn(instructions_, model);
  catch_up(model);
  const session::State& state = session_.state();
  const std::string text = session_.secrets.hidden(fitted(instructions_, model));
  const std::string_view system = state.prefix.system;
  const std::string_view undated = system.substr(0, system.rfind('\n'));
  if (state.notes.contains("instructions") || undated != system_text(session_.cwd(), text)) {
    note("instructions", "The instructions are now these, and no others:\n" + text);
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
  if (state.prefix.model != model.name() || state.prefix.account != account_of(model) ||
      state.prefix_seq < std::max(state.rewrite_seq, state.folder_seq)) {
    new_prefix(model);
  }
  if (session::window_of(state) != model.context) session_.append(Setting{"window", std::to_string(model.context)});
  const policy::Mode& mode = policy::mode_named(state.setting("mode"));
  if (!mode.note.empty()) {
    note("mode", std::string(mode.note));
  } else if (state.notes.contains("mode")) {
    note("mode", "Plan mode is off: you may change files.");
  }
}

void Briefing::new_prefix(const providers::Model& model, bool drop_media) {
  const session::State& state = session_.state();
  const auto editing = providers::writes_patches(model) ? tools::Editing::patches : tools::Editing::replacements;
  // The first date is not a note, as small models answer a note in place of the prompt.
  std::string system = system_text(session_.cwd(), fitted(instructions_, model)) + '\n' + today();
  session_.append(Prefix{model.name(), account_of(model), std::move(system), tools::tool_specs(editing),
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
