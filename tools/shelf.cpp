#include "tools/shelf.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/mcp/names.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t most_in_full = 5;
constexpr std::size_t most_listed = 25;  // Beside them. A list of all, or of one server's, is not held to it.
constexpr std::size_t longest_prose = 2'000;

std::vector<std::string> pieces_of(std::string_view text, std::string_view also) {
  std::vector<std::string> pieces(1);
  for (const char c : text) {
    if (std::isalnum(static_cast<unsigned char>(c)) != 0 || (c & 0x80) != 0 || also.find(c) != npos) {
      pieces.back() += c;
    } else if (!pieces.back().empty()) {
      pieces.emplace_back();
    }
  }
  if (pieces.back().empty()) pieces.pop_back();
  return pieces;
}

std::vector<const ToolSpec*> named_in(const Stock& stock, std::string_view query) {
  const std::vector<std::string> names = pieces_of(query, "_-");
  std::vector<const ToolSpec*> found;
  for (const ToolSpec& tool : stock.tools) {
    if (std::ranges::count(names, tool.name) > 0) found.push_back(&tool);
  }
  return found;
}

// Whether the query says no more than whose tools it wants.
bool browses(const std::vector<const ToolSpec*>& found, std::string_view query) {
  const std::string& name = found.front()->name;
  const std::vector<std::string> owner = search_words(name.substr(0, name.find("__", 4) + 1));
  return std::ranges::all_of(search_words(query), [&](const auto& word) { return std::ranges::count(owner, word); });
}

}  // namespace

std::vector<std::string> search_words(std::string_view text) { return pieces_of(lowercase(text), ""); }

std::vector<const ToolSpec*> find_tools(const Stock& stock, std::string_view query) {
  std::vector<const ToolSpec*> found = named_in(stock, query);
  if (!found.empty()) return found;
  const std::string of_server = mcp::prefix_of(trim(query));
  for (const ToolSpec& tool : stock.tools) {
    if (tool.name.starts_with(of_server)) found.push_back(&tool);
  }
  if (!found.empty()) return found;

  // A word counts for more in a name than in a description, and the fewer tools have it.
  std::vector<std::string> words = search_words(head(query, 400));
  std::vector<double> scores(stock.tools.size(), words.empty() ? 1 : 0);
  for (std::string& word : words) {
    if (word.size() > 3 && word.ends_with('s')) word.pop_back();
    std::vector<int> weights;
    weights.reserve(stock.tools.size());
    for (const ToolSpec& tool : stock.tools) {
      const bool in_name = lowercase(tool.name).find(word) != npos;
      weights.push_back(in_name ? 3 : static_cast<int>(lowercase(tool.description).find(word) != npos));
    }
    const auto holders = static_cast<double>(std::ssize(weights) - std::ranges::count(weights, 0));
    const double rarity = std::log(1 + static_cast<double>(weights.size()) / std::max(holders, 1.0));
    for (std::size_t n = 0; n < weights.size(); ++n) scores[n] += weights[n] * rarity;
  }
  for (std::size_t n = 0; n < scores.size(); ++n) {
    if (scores[n] > 0) found.push_back(&stock.tools[n]);
  }
  std::ranges::sort(found, {},
                    [&](const ToolSpec* tool) { return std::pair(-scores[tool - stock.tools.data()], tool); });
  return found;
}

std::string describe_tools(const Stock& stock, std::string_view query, std::size_t limit) {
  const std::vector<const ToolSpec*> found = find_tools(stock, query);
  std::string text;
  for (const std::string& remark : stock.remarks) text += fmt::format("[{}]\n", remark);
  if (found.empty()) {
    return text + fmt::format("None of the {} tools fits. Try other words, or an empty query.", stock.tools.size());
  }

  const bool are_named = !named_in(stock, query).empty();
  const bool only_lists = !are_named && found.size() > most_in_full && browses(found, query);
  if (!are_named) limit = std::min<std::size_t>(limit, 12'000);
  std::size_t shown = 0;
  for (; !only_lists && shown < found.size() && (are_named || shown < most_in_full); ++shown) {
    const ToolSpec& tool = *found[shown];
    const std::string whole = fmt::format("## {}\n{}\nArguments: {}\n\n", tool.name,
                                          head(tool.description, are_named ? limit / 2 : longest_prose), tool.schema);
    if (text.size() + whole.size() > limit && (shown > 0 || !are_named)) break;
    text += whole.size() > limit ? std::string(head(whole, limit)) + "… (cut short)\n" : whole;
  }
  for (const auto& [prefix, guide] : stock.guides) {
    if (found.front()->name.starts_with(prefix) && text.size() + std::min(guide.size(), longest_prose) < limit)
      text += fmt::format("From the server of {}*: {}\n\n", prefix, head(guide, longest_prose));
  }
  if (shown < found.size()) text += "Search for one of these names to see its arguments:\n";
  for (const std::size_t end = only_lists ? found.size() : std::min(found.size(), shown + most_listed);
       shown < end && text.size() < limit; ++shown) {
    text += fmt::format("- {}: {}\n", found[shown]->name, summary(found[shown]->description, 80));
  }
  if (shown < found.size()) text += fmt::format("And {} more, which other words will find.", found.size() - shown);
  return std::string(trim(text));
}

}  // namespace tenon::tools
