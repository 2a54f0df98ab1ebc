// What is fuzzed: a function for each parser, which throws if a property does not hold for its input.
#pragma once

#include <array>
#include <optional>
#include <source_location>
#include <string>
#include <vector>

#include "protocol/types/codec.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"
#include "protocol/types/text.hpp"

namespace tenon::fuzz {

struct Target {
  std::string_view name;
  void (*run)(std::string_view input);
  std::vector<std::string> seeds;  // With each input that once failed.
};
using Targets = std::vector<Target>;

const Targets& all_targets();
Targets protocol_targets();
Targets stream_targets();
Targets provider_targets();
Targets editing_targets();
Targets document_targets();
Targets tool_targets();
Targets map_targets();
Targets code_targets();
Targets mcp_targets();
Targets extension_targets();
Targets policy_targets();
Targets settings_targets();
Targets hook_targets();
Targets session_targets();
Targets gateway_targets();
Targets terminal_targets();
Targets automation_targets();
Targets browser_targets();
Targets web_targets();

void require(bool holds, std::string_view property, std::source_location where = std::source_location::current());

// Nothing if `attempt` throws the error that it declares. Any other is a fault.
template <class Declared, class Attempt>
auto unless_refused(Attempt attempt) -> std::optional<decltype(attempt())> {
  try {
    return attempt();
  } catch (const Declared& error) {
    require(*error.what() != '\0', "an error names its cause");
    return std::nullopt;
  }
}

// Several values from one input, where they stand a "¦" apart.
template <std::size_t count>
std::array<std::string, count> fields(std::string_view input) {
  constexpr std::string_view bar = "¦";
  std::array<std::string, count> found;
  for (std::string& field : found) {
    field = input.substr(0, &field == &found.back() ? npos : input.find(bar));
    input.remove_prefix(std::min(field.size() + bar.size(), input.size()));
  }
  return found;
}

// For what arrives in JSON, and so is valid UTF-8.
inline std::string as_text(std::string_view input) { return to_utf8(std::string(input)); }

// Short pieces, cut at places that follow from the bytes. Those of a text split no character.
std::vector<std::string> pieces(std::string_view bytes);
std::vector<std::string> text_pieces(std::string_view text);

// Strictly, and without the mending that parse_json does.
bool is_json(std::string_view text);
// Valid UTF-8 with no control character but tab and newline.
bool is_inert(std::string_view text);

}  // namespace tenon::fuzz
