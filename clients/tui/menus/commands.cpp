#include <algorithm>
#include <array>

#include <fmt/format.h>

#include "clients/tui/menus/menus.hpp"
#include "clients/tui/prompt.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

void pick_option(App& app, const event::Option& option) {
  std::vector<Item> items;
  int selected = 0;
  for (const event::Option::Choice& choice : option.choices) {
    if (choice.value == option.value) selected = static_cast<int>(items.size());
    items.push_back({choice.value, choice.description,
                     [&app, id = option.id, value = choice.value] { app.session.set(id, value); },
                     current_mark(choice.value == option.value)});
  }
  app.show<Picker>(option.name, std::move(items), selected);
}

void pick_theme(App& app) {
  std::vector<Item> items;
  for (const std::string& name : theme_names(app.home)) {
    const auto choose = [&app, name] {
      app.use_theme(name);
      Preferences::save(app.home, "theme", json::value(name));
    };
    items.push_back({name, "", choose, current_mark(name == app.preferences.theme)});
  }
  app.show<Picker>("Theme", std::move(items));
}

void toggle_vi(App& app) {
  app.composer.vi = app.composer.vi ? std::nullopt : std::optional(Vi());
  app.flash(app.composer.vi ? "vi keys" : "readline keys");
  Preferences::save(app.home, "vi", app.composer.vi.has_value());
}

void copy_reply(App& app) {
  const std::string& reply = app.session.transcript.last_reply();
  if (!reply.empty()) Terminal::copy(printable(reply));
  app.flash(reply.empty() ? "there is no reply yet" : "sent to the terminal's clipboard");
}

void new_session(App& app) {
  app.session.create(app.session.settings());
  app.rewinding.reset();
  app.session.transcript.note("── New session ──", Ink::accent);
}

void search_history(App& app) {
  std::vector<Item> items;
  for (const std::string& text : app.composer.history()) {
    items.push_back({clean(head(text, 1'000)), "", [&app, text] { app.composer.editor.set(text); }});
  }
  app.show<Picker>("Earlier prompts", std::move(items));
}

void list_commands(App& app) {
  Lines lines;
  for (const auto& [name, description, hint] : all_commands(app)) {
    Line& line = lines.emplace_back(fmt::format("  /{:<10} ", name), Style{Ink::accent});
    line.add(description).add(hint.empty() ? "" : "  " + hint, {Ink::dim}).hanging(14);
  }
  lines.push_back(hint_line("  ? lists the keys."));
  app.session.transcript.note(std::move(lines));
}

struct Local {
  std::string_view name, alias, description;
  void (*run)(App&);
};

constexpr std::array<Local, 13> locals{{
    {"model", "models", "Choose the model", pick_model},
    {"sessions", "resume", "Find a session, and go to it", pick_session},
    {"new", "clear", "Start a new session; this one runs on", new_session},
    {"changes", "", "Keep or undo the changes, hunk by hunk", review},
    {"rewind", "", "Go back to an earlier message", pick_rewind},
    {"branches", "", "Go to another branch", pick_branch},
    {"jobs", "", "Watch, type into or stop background jobs", pick_job},
    {"copy", "", "Copy the last reply", copy_reply},
    {"login", "", "Store a provider's key", pick_provider},
    {"theme", "", "Choose the colours", pick_theme},
    {"vim", "vi", "Switch between vi's keys and readline's", toggle_vi},
    {"help", "", "List the commands", list_commands},
    {"quit", "exit", "Leave; work that is under way runs on", [](App& app) { app.quit(); }},
}};

}  // namespace

std::vector<event::Commands::Command> all_commands(const App& app) {
  std::vector<event::Commands::Command> all;
  const auto add = [&](event::Commands::Command command) {
    if (std::ranges::count(all, command.name, &event::Commands::Command::name) == 0) all.push_back(std::move(command));
  };
  for (const Local& local : locals) {
    add({std::string(local.name), std::string(local.description)});
    if (local.name != "model") continue;
    for (const event::Option& option : app.session.standing.options)
      add({option.id, "Choose the " + lowercase(option.name)});
  }
  std::ranges::for_each(app.session.standing.commands, add);
  return all;
}

std::function<void()> local_command(App& app, std::string_view text) {
  const auto words = command_in(text);
  const auto& [name, argument] = words;
  if (name.empty()) return {};
  const auto* local = std::ranges::find_if(
      locals, [&](const Local& each) { return each.name == words.first || each.alias == words.first; });
  const event::Option* option = app.session.standing.option(name);
  if (!argument.empty() && (option != nullptr || name == "model"))
    return [&app, words] { app.session.set(words.first, words.second); };
  const bool is_daemons_too =
      std::ranges::count(app.session.standing.commands, name, &event::Commands::Command::name) > 0;
  if (local != locals.end() && argument.empty()) return [&app, local] { local->run(app); };
  if (local != locals.end() && !is_daemons_too) throw BadInput(fmt::format("/{} takes nothing after it.", name));
  if (option != nullptr) return [&app, option] { pick_option(app, *option); };
  return {};
}

bool run_shortcut(App& app, const Key& key) {
  if (key.is("ctrl+o")) show_transcript(app);
  if (key.is("ctrl+r")) search_history(app);
  if (key.is("ctrl+x")) copy_reply(app);
  if (key.is("ctrl+s")) app.session.send_command("/star");
  return key.is("ctrl+o", "ctrl+r", "ctrl+x", "ctrl+s");
}

}  // namespace tenon::tui
