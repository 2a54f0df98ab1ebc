#include "daemon/agent/briefing.hpp"

#include <fmt/chrono.h>

#include "daemon/policy/modes.hpp"
#include "daemon/session/options.hpp"
#include "protocol/types/text.hpp"
#include "providers/errors.hpp"
#include "tools/toolbox.hpp"

namespace tenon::agent {
namespace {

std::string account_of(const providers::Model& model) {
  return fingerprint(model.base_url + '\n' + model.key).substr(0, 8);  // Too short to say anything of the key.
}

}  // namespace

Surroundings Surroundings::read(const Home& home, const fs::path& cwd) {
  if (std::error_code error; !fs::is_directory(cwd, error)) {
    throw Error(fmt::format("this session's folder, {}, no longer exists", cwd.native()));
  }
  return {config::load(home, cwd), instructions_for(home, cwd)};
}

Briefing::Briefing(session::Session& session, Surroundings surroundings, std::shared_ptr<const session::Origin> offered)
    : session_(session), surroundings_(std::move(surroundings)), offered_(std::move(offered)) {
  if (session_.state().setting("model").empty()) {
    const std::optional<std::string> model = session::default_model(config(), offered_->environment);
    if (!model) {
      throw Error(
          "no model is set up. Export a provider's key, such as ANTHROPIC_API_KEY, OPENAI_API_KEY or GEMINI_API_KEY,\n"
          "or name a model on a local server, as in: tenon run --model ollama/qwen3 \"Hello\"");
    }
    session_.append(session::checked_setting("model", *model, config()));
    session_.audience.tell(session::options_of(session_.state(), config(), offered_->environment));
  }
  choose_model();
}

void Briefing::choose_model() {
  chosen_ = session_.state().setting("model");
  origin_ = session_.origin ? session_.origin : offered_;
  try {
    model_ = providers::resolve_model(chosen_, environment(), config().providers);
  } catch (const providers::ProviderError&) {
    origin_ = offered_;
    model_ = providers::resolve_model(chosen_, environment(), config().providers);
  }
  session_.origin = origin_;

  session_.workspace.configure(
      {session_.cwd(), variable(environment(), "HOME"), origin_->umask, config().encoding.value_or("")});
  Environment for_commands = environment();
  std::erase_if(for_commands,
                [&](const auto& each) { return providers::is_key_variable(each.first, config().providers); });
  session_.runner.configure(std::move(for_commands), origin_->umask);
}

void Briefing::open_turn() {
  warn(config().warnings);
  warn(surroundings_.instructions.warnings);
  catch_up();
  const session::State& state = session_.state();
  const std::string& instructions = surroundings_.instructions.text;
  if (state.notes.contains("instructions") ||
      state.prefix.value().system != system_text(session_.cwd(), instructions)) {
    note("instructions", "The instructions are now these, and no others:\n" + instructions);
  }
  note("date", fmt::format("Today is {:%Y-%m-%d}.", fmt::localtime(std::time(nullptr))));
  if (state.last_end && state.last_end->stop == Stop::cancelled) {
    session_.append(Note{"interrupt", "The user interrupted your last turn."});
  }
}

void Briefing::catch_up() {
  const session::State& state = session_.state();
  if (state.setting("model") != chosen_) choose_model();
  if (!state.prefix || state.prefix->model != model_.name() || state.prefix->account != account_of(model_)) {
    new_prefix(false);
  }
  const policy::Mode& mode = policy::mode_named(state.setting("mode"));
  if (!mode.note.empty()) {
    note("mode", std::string(mode.note));
  } else if (state.notes.contains("mode")) {
    note("mode", "Plan mode is off: you may change files.");
  }
}

void Briefing::new_prefix(bool drop_media) {
  const session::State& state = session_.state();
  const Seq kept = state.prefix ? state.prefix->media_from : 0;
  session_.append(Prefix{model_.name(), account_of(model_),
                         system_text(session_.cwd(), surroundings_.instructions.text), tools::tool_specs(),
                         drop_media ? state.last + 1 : kept});
}

std::vector<fs::path> Briefing::unvisited(const std::set<fs::path>& folders) {
  const fs::path root = session_.cwd();
  std::vector<fs::path> found;
  for (fs::path folder : folders) {
    for (; folder != root && policy::is_inside(folder, root) && visited_.insert(folder).second;
         folder = folder.parent_path()) {
      found.push_back(folder);
    }
  }
  std::ranges::sort(found);
  return found;
}

void Briefing::add_instructions(const fs::path& folder, const Instructions& instructions) {
  warn(instructions.warnings);
  if (!instructions.text.empty()) note(to_utf8(folder), "For files in this folder:" + instructions.text);
}

void Briefing::note(const std::string& topic, const std::string& text) {
  const auto& notes = session_.state().notes;
  if (const auto last = notes.find(topic); last == notes.end() || last->second != text)
    session_.append(Note{topic, text});
}

void Briefing::warn(const std::vector<std::string>& warnings) {
  for (const std::string& warning : warnings) session_.audience.tell(event::Notice{to_utf8(warning)});
}

}  // namespace tenon::agent
