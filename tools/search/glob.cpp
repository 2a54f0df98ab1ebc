#include "tools/search/glob.hpp"

#include "tools/search/search.hpp"

namespace tenon::tools {
namespace {

Search search_for(const Glob& glob) { return {.path = glob.path->value_or(""), .glob = glob.pattern}; }

}  // namespace

Intent Glob::intent() const {
  if (pattern.empty()) throw BadInput("pattern is empty; * lists every file");
  return search_for(*this).intent("Find");
}

ToolResult Glob::run(Context& context) const { return search_for(*this).run(context); }

}  // namespace tenon::tools
