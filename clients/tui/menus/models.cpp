// Choosing a model, and the first run.
#include <fmt/format.h>

#include "clients/cli/figures.hpp"
#include "clients/tui/menus/menus.hpp"
#include "protocol/types/auth_methods.hpp"
#include "protocol/types/model_methods.hpp"
#include "protocol/types/permission_methods.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {
namespace {

using Models = method::ListModels::Result;

std::string facts_of(const method::ModelInfo& model) {
  const std::int64_t window = model.context.value_or(model.largest_context.value_or(0));
  std::string facts = window > 0 ? cli::window_text(window) : "";
  if (model.input_price > 0 && model.output_price)
    facts += fmt::format(" · ${:.3g} in, ${:.3g} out", *model.input_price, *model.output_price);
  return facts;
}

// Before the first prompt, so that the status line shows what that will run with.
void offer_trust(App& app) {
  const auto offer = [&session = app.session](const method::ProjectTrust::Result& trust) {
    if (trust.state == "undecided" && session.standing.title.empty() && !session.standing.is_busy())
      session.send_command("/trust");
  };
  app.session.link.ask(method::ProjectTrust{app.session.cwd}, offer, [](const rpc::RpcError&) {});
}

Item model_item(App& app, const std::string& name, std::string facts) {
  return {name, std::move(facts),
          [&app, name] {
            app.session.set("model", name);
            offer_trust(app);
          },
          current_mark(name == app.session.standing.value("model"))};
}

void list_models(App& app, const std::string& title, const std::optional<std::string>& provider);

std::vector<Item> items_of(App& app, const Models& list, bool with_ways_to_more) {
  std::vector<Item> items;
  items.reserve(list.models.size() + 2);
  for (const method::ModelInfo& model : list.models) items.push_back(model_item(app, model.name, facts_of(model)));
  if (!with_ways_to_more) return items;
  items.push_back({"Paste an API key", "Anthropic, OpenAI, Google and others", [&app] { pick_provider(app); }});
  items.push_back({"Run a model on this machine", "No key; it asks before it downloads",
                   [&app] { list_models(app, "Local model", "local"); }});
  return items;
}

void list_models(App& app, const std::string& title, const std::optional<std::string>& provider) {
  const std::weak_ptr weak = app.show<Picker>(title, std::vector<Item>());
  weak.lock()->empty = "Looking…";
  app.session.link.ask(method::ListModels{provider, true}, [&app, weak, provider](const Models& list) {
    const auto picker = weak.lock();
    if (!picker) return;
    picker->empty = list.models.empty() && !list.problems.empty() ? list.problems[0]
                                                                  : "Nothing matches. /model PROVIDER/ID takes any.";
    picker->set_items(items_of(app, list, !provider));
  });
}

void ask_for_key(App& app, const std::string& provider) {
  const auto store = [&app, provider](const std::string& key) {
    if (trim(key).empty()) return pick_model(app);
    app.session.link.ask(method::LogIn{provider, key}, [&app, provider](const method::KeyChange& change) {
      app.session.transcript.note(fmt::format("The key is stored in {}.", change.file.value_or("the system's keyring")),
                                  Ink::dim);
      for (const std::string& warning : change.warnings) app.session.transcript.note(warning, Ink::warning);
      list_models(app, "Model", provider);
    });
  };
  const std::string address = app.session.link.client().call(method::LogIn{provider}).address;
  app.show<TextPanel>("Key for " + provider,
                      fmt::format("It is sent only to {}. Enter stores it · esc closes", address), store, true);
}

}  // namespace

void pick_model(App& app) { list_models(app, "Model", std::nullopt); }

void pick_provider(App& app) {
  std::vector<Item> items;
  for (const std::string& name : app.session.link.client().call(method::ListKeys{}).providers)
    items.push_back({name, "", [&app, name] { ask_for_key(app, name); }});
  app.show<Picker>("Provider", std::move(items));
}

void welcome(App& app, bool sends_draft) {
  Session& session = app.session;
  const bool is_resumed = session.standing.options.empty();
  const auto go_on = [&app, sends_draft] { sends_draft ? app.submit(true) : offer_trust(app); };
  if (is_resumed) return sends_draft ? app.submit(true) : void();
  if (!session.standing.value("model").empty()) return go_on();
  session.link.ask(method::ListModels{}, [&app, go_on](const Models& list) {
    if (!list.must_choose) return go_on();
    app.session.transcript.note("Welcome. tenon needs a model to work with; /model changes it later.", Ink::plain);
    app.show<Picker>("Choose a model", items_of(app, list, true));
  });
}

}  // namespace tenon::tui
