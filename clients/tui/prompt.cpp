#include "clients/tui/prompt.hpp"

#include "clients/cli/session_flags.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tui {

std::pair<std::string, std::string> command_in(std::string_view text) {
  if (!text.starts_with('/')) return {};
  const std::string_view word = text.substr(0, text.find_first_of(" \t\n"));
  return {lowercase(word.substr(1)), std::string(trim(text.substr(word.size())))};
}

method::Prompt prompt_of(const Editor& message, const method::PromptOptions& options) {
  method::Prompt prompt{._meta = {{options}}};
  std::string text = message.unfolded();
  if (message.text().starts_with('!')) text.replace(0, 1, "/run ");
  std::size_t size = text.size();
  for (const Chip& chip : message.attachments()) {
    size += chip.content.size();
    prompt.prompt.push_back(cli::attachment_block(chip.uri, chip.content));
  }
  if (size > cli::max_attachment_size)
    throw BadInput("A message holds at most 23 MB. Put it in a file, and name that.");
  if (!trim(text).empty()) prompt.prompt.emplace_back(json::object{{"type", "text"}, {"text", text}});
  return prompt;
}

}  // namespace tenon::tui
