#include "tools/search/grep.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/search/search.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_pattern = 32'000;
constexpr int max_context = 200;

Search search_for(const Grep& grep) {
  Search search{.path = grep.path->value_or(""),
                .glob = grep.glob->value_or(""),
                .options = {"--regexp", *grep.pattern},
                .lines = !grep.files_only.value_or(false),
                .seeks_content = true,
                .beyond_ascii = std::ranges::any_of(*grep.pattern, [](unsigned char byte) { return byte >= 0x80; })};
  std::vector<std::string>& options = search.options;
  if (grep.ignore_case.value_or(false)) options.emplace_back("--ignore-case");
  if (grep.literal->value_or(false)) options.emplace_back("--fixed-strings");
  // This lets $ match before a CRLF, but forbids a search for the CR itself.
  const std::string lower = lowercase(*grep.pattern);
  const bool seeks_cr = lower.find("\\r") != lower.npos || lower.find("\\x0d") != lower.npos;
  if (lower.find('$') != lower.npos && !seeks_cr) options.emplace_back("--crlf");
  if (search.lines) {
    const int context = grep.context->value_or(0);
    search.with_context = context > 0;
    options.insert(options.end(), {"--with-filename", "--line-number", "--column", "--no-context-separator",
                                   fmt::format("--context={}", context)});
  } else {
    options.emplace_back("--files-with-matches");
  }
  return search;
}

}  // namespace

Intent Grep::intent() const {
  if (pattern->empty()) throw BadInput("pattern is empty; to list files, use glob");
  if (pattern->size() > max_pattern) throw BadInput(fmt::format("pattern is longer than {} bytes", max_pattern));
  if (context->value_or(0) < 0 || context->value_or(0) > max_context) {
    throw BadInput(fmt::format("context must be from 0 to {}", max_context));
  }
  return search_for(*this).intent("Search for " + summary(*pattern, 80) + " in");
}

ToolResult Grep::run(Context& call) const { return search_for(*this).run(call); }

}  // namespace tenon::tools
