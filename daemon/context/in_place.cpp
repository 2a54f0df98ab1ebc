#include "daemon/context/in_place.hpp"

namespace tenon::context {
namespace {

net::Task<std::vector<Content>> ask_for_edit(agent::Expansion expansion) {
  if (expansion.argument.empty()) throw BadInput("expected what should change, and in which lines, as in @a.c:3-9");
  co_return std::vector<Content>{
      Text{"The user names some lines of a file, and says what should change. Do that now by editing those lines in "
           "place, and change no more than it needs."}};
}

}  // namespace

agent::PromptSource in_place_command() {
  return {.list = [](const agent::Situation&) { return std::vector<event::Commands::Command>(); },
          .find = [](const agent::Situation&, const std::string& name) -> std::optional<agent::SavedPrompt> {
            if (name != "in-place") return std::nullopt;
            return agent::SavedPrompt{.shown = {name}, .expand = ask_for_edit};
          }};
}

}  // namespace tenon::context
