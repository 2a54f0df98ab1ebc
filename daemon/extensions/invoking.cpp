#include "daemon/extensions/invoking.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/gate.hpp"
#include "daemon/agent/loans.hpp"
#include "daemon/agent/own_call.hpp"
#include "daemon/context/client_context.hpp"
#include "daemon/context/editors.hpp"
#include "daemon/extensions/prompts.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/toolbox.hpp"

namespace tenon::extensions {
namespace {

using session::on_loop, session::Session;

// The daemon never hears of these, as the clients take them.
constexpr std::string_view clients_commands =
    "model models mode effort sessions resume new clear changes rewind jobs copy login theme vim vi keys quit exit";

Placeholders placeholders_in(const Session& session, const Skill& skill, const Catalogue& catalogue) {
  Placeholders placeholders = placeholders_of(skill, catalogue, session.cwd());
  placeholders.set("${CLAUDE_SESSION_ID}", session.id());
  return placeholders;
}

void warn_if_untrusted(const Session& session, const Skill& skill) {
  if (skill.trusted) return;
  session.notify(fmt::format(
      "The project is not trusted, so {} runs no snippet and changes no rule or model; /trust asks.", skill.name));
}

void lend_rules(Session& session, const Skill& skill) {
  if (skill.allowed.empty() || !session.state().setting("parent").empty()) return;
  const std::string rules = folders_of(skill, session.cwd()).fill(fmt::format("{}\n", fmt::join(skill.allowed, "\n")));
  agent::lend(session, {"lent", session.state().setting("lent") + rules});
}

// As a call of bash by the model would run, and shown as one. Blocks.
std::string output_of(const std::string& command, Session& session, const agent::CallRules& rules) {
  return text_of(agent::run_own_call(session, rules, "bash", json::object{{"command", command}}).content);
}

// Blocks.
std::string outputs_of(const Skill& skill, const std::vector<std::string>& snippets, Session& session,
                       agent::CallRules rules) {
  if (!skill.trusted)
    return "There are no outputs: the commands did not run, as the user has not trusted this project.";
  rules.output_limit = std::max<std::size_t>(rules.output_limit / snippets.size(), 1'000);
  std::vector<std::string> outputs;
  outputs.reserve(snippets.size());
  for (const std::string& command : snippets) {
    outputs.push_back(
        fmt::format("Output {}, of `{}`:\n{}", outputs.size() + 1, command, output_of(command, session, rules)));
  }
  return fmt::to_string(fmt::join(outputs, "\n\n"));
}

// A skill that the model picks widens nothing, unless a rule of the user's names it.
void ask_policy(const Skill& skill, const agent::CallHost& host, tools::Context& context) {
  Session& session = host.session;
  const std::string ruled_as = fmt::format("skill({})", skill.name);
  const auto [gate, settings] = on_loop([&] {
    return std::pair(agent::Gate(session, host.rules.home, host.rules.config, host.rules.unattended),
                     policy::SessionSettings(session.state().settings));
  });
  gate.authorize(host.call, {.intent = {ToolKind::other, "Use the skill " + skill.name}, .tool = ruled_as}, context);
  if (skill.allowed.empty()) return;
  const policy::Policy policy = policy::make_policy(host.rules.config, settings, host.rules.home, session.cwd(), {});
  if (policy.allow.matching(policy::Subject::tool, ruled_as) != nullptr) on_loop([&] { lend_rules(session, skill); });
}

// One use of a slash command.
class Use {
 public:
  Use(Skill skill, context::ClientContext& clients) : skill_(std::move(skill)), clients_(clients) {}

  net::Task<std::vector<Content>> expand(agent::Expansion expansion) {
    Session& session = expansion.session;
    Placeholders placeholders = placeholders_in(session, skill_, *expansion.rules.catalogue);
    if (holds(skill_.prompt, "{selection}")) {
      if (const auto text = co_await selection(expansion)) placeholders.set("{selection}", *text);
    }
    filled_ = skill_prompt(skill_, expansion.argument, std::move(placeholders));
    UserMessage message{.content = {Text{filled_.text}}};
    co_await clients_.add_to(session, message, expansion.rules);  // For the files that it mentions.
    warn_if_untrusted(session, skill_);
    lend_rules(session, skill_);
    co_return std::move(message.content);
  }

  net::Task<> run_snippets(agent::Expansion expansion) {
    if (filled_.snippets.empty()) co_return;
    std::string outputs =
        co_await net::offload([&] { return outputs_of(skill_, filled_.snippets, expansion.session, expansion.rules); });
    expansion.session.append(Note{"outputs", std::move(outputs)});
  }

 private:
  // In a skill, {selection} may just be part of some code.
  net::Task<std::optional<std::string>> selection(agent::Expansion& expansion) {
    const auto editor = clients_.editors->state_for(expansion.session.id());
    const auto selected = editor ? editor->view.selection : std::nullopt;
    if (selected && !selected->text.empty()) {
      const agent::Gate gate(expansion.session, expansion.rules.home, expansion.rules.config, true);
      if (co_await net::offload([&] { return gate.may_read(selected->path); })) co_return selected->text;
      throw BadInput("permission rules keep the selection in " + to_utf8(selected->path) + " from being sent");
    }
    if (!skill_.folder.empty()) co_return std::nullopt;
    if (expansion.argument.empty())
      throw BadInput(fmt::format("/{} needs a selection in your editor, or text after it", command_name(skill_)));
    co_return std::exchange(expansion.argument, "");
  }

  Skill skill_;
  context::ClientContext& clients_;
  Filled filled_;
};

std::vector<event::Commands::Command> list_commands(const agent::Situation& situation) {
  const auto catalogue = Catalogue::of(situation.config, situation.environment);
  std::vector<event::Commands::Command> all;
  for (const Skill& skill : catalogue->skills) {
    if (skill.for_user) all.push_back({command_name(skill), skill.brief(), skill.hint});
  }
  for (const Skill& command : catalogue->commands) {
    if (command.for_user && catalogue->find_command(command.name) == &command)
      all.push_back({command_name(command), command.brief(), command.hint});
  }
  return all;
}

const Skill* find_typed(const Catalogue& catalogue, std::string_view name) {
  const Skill* found = catalogue.find_command(name);
  if (found == nullptr && (name.starts_with("project:") || name.starts_with("user:")))
    found = catalogue.find_command(name.substr(name.find(':') + 1));
  return found != nullptr && found->for_user ? found : nullptr;
}

}  // namespace

std::string command_name(const Skill& skill) {
  const bool is_taken = agent::is_command(skill.name) || is_one_of(skill.name, clients_commands);
  return is_taken ? fmt::format("{}:{}", name_of(skill.scope), skill.name) : skill.name;
}

tools::Intent SkillTool::intent() const { return {ToolKind::other, "Use the skill " + summary(*skill, 80)}; }

ToolResult SkillTool::run(tools::Context& context) const {
  const agent::CallHost& host = agent::CallHost::of(context);
  const Catalogue& catalogue = *host.rules.catalogue;
  std::string_view wanted = trim(*skill);
  if (wanted.starts_with('/')) wanted.remove_prefix(1);
  const Skill* found = catalogue.find_skill(wanted);
  if (found == nullptr) {
    const std::string lines = skills_matching(catalogue, wanted);
    if (lines.empty()) throw BadInput("No skill has that name or fits those words.");
    return ToolResult::ok("No skill has that name. These fit the words; call again with a name:\n" + lines);
  }
  if (!found->for_model)
    throw Error(fmt::format("Refused: only the user can start it, with /{}.", command_name(*found)));
  ask_policy(*found, host, context);

  const Filled filled = skill_prompt(*found, args.value_or(""), placeholders_in(host.session, *found, catalogue));
  std::string text =
      "The user has set up this skill. Follow it.\n" + std::string(head(filled.text, context.output_limit));
  if (filled.text.size() > context.output_limit) text += "\n[Cut. Read the rest in " + found->file.native() + ".]";
  if (!filled.snippets.empty()) {
    on_loop([&] { warn_if_untrusted(host.session, *found); });
    text += "\n\n" + outputs_of(*found, filled.snippets, host.session, host.rules);
  }
  return ToolResult::ok(std::move(text));
}

agent::PromptSource markdown_commands(context::ClientContext& clients) {
  const auto find = [&clients](const agent::Situation& situation,
                               const std::string& name) -> std::optional<agent::SavedPrompt> {
    const auto catalogue = Catalogue::of(situation.config, situation.environment);
    const Skill* skill = find_typed(*catalogue, name);
    if (skill == nullptr) return std::nullopt;
    const auto use = std::make_shared<Use>(*skill, clients);
    return agent::SavedPrompt{
        .shown = {command_name(*skill), skill->description, skill->hint},
        .expand = [use](agent::Expansion expansion) { return use->expand(std::move(expansion)); },
        .model = skill->model,
        .effort = skill->effort,
        .prepare = [use](agent::Expansion expansion) { return use->run_snippets(std::move(expansion)); }};
  };
  return {list_commands, find};
}

}  // namespace tenon::extensions
