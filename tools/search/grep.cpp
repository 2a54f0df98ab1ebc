#include "tools/search/grep.hpp"

#include <fmt/format.h>

#include "protocol/types/text.hpp"
#include "tools/search/search.hpp"

namespace tenon::tools {
namespace {

constexpr int max_context = 200;

Search search_for(const Grep& grep) {
  return {.path = grep.path->value_or(""),
          .glob = grep.glob->value_or(""),
          .pattern = Pattern{*grep.pattern, grep.ignore_case.value_or(false), grep.literal->value_or(false)},
          .lines = !grep.files_only.value_or(false),
          .context = grep.context->value_or(0)};
}

}  // namespace

Intent Grep::intent() const {
  if (pattern->empty()) throw BadInput("pattern is empty; to list files, use glob");
  if (context->value_or(0) < 0 || context->value_or(0) > max_context) {
    throw BadInput(fmt::format("context must be from 0 to {}", max_context));
  }
  return search_for(*this).intent("Search for " + summary(*pattern, 80) + " in");
}

ToolResult Grep::run(Context& call) const { return search_for(*this).run(call); }

}  // namespace tenon::tools
