#pragma once

#include "tools/map/languages.hpp"
#include "tools/map/syntax_tree.hpp"

namespace tenon::tools {

// What a node among the language's `imports` imports, if anything: "os.path", "./a.js", "crate::a::B".
std::vector<std::string> imports_in(const SyntaxNode& node, Family family);

}  // namespace tenon::tools
