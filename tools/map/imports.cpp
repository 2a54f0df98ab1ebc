#include "tools/map/imports.hpp"

#include "protocol/types/shortening.hpp"
#include "protocol/types/text.hpp"

namespace tenon::tools {
namespace {

using Imports = std::vector<std::string>;

constexpr std::size_t max_import_size = 300;

Imports unquoted(const SyntaxNode& node) {
  std::string name(node.text());
  std::erase_if(name, [](char c) { return std::string_view("\"'`<>").find(c) != npos; });
  return {std::move(name)};
}

Imports python_imports(const SyntaxNode& node) {
  std::vector<SyntaxNode> names = node.children();
  std::string from(node["module_name"].text());
  if (!from.empty() && !names.empty()) names.erase(names.begin());
  if (!from.empty() && !from.ends_with('.')) from += '.';
  Imports all;
  if (from.size() > max_import_size) return all;
  for (const SyntaxNode& name : names) {
    all.push_back(from + std::string((name.type() == "aliased_import" ? name["name"] : name).text()));
  }
  return all;
}

Imports script_imports_in(const SyntaxNode& node) {
  if (node.type() != "call_expression") return unquoted(node["source"]);
  if (const std::string_view called = node["function"].text(); called != "require" && called != "import") return {};
  const std::vector<SyntaxNode> arguments = node["arguments"].children();
  return !arguments.empty() && arguments[0].type() == "string" ? unquoted(arguments[0]) : Imports();
}

void add_uses(const SyntaxNode& node, const std::string& prefix, Imports& all, int depth = 0) {
  if (prefix.size() > max_import_size || depth > 16) return;
  if (node.type() == "scoped_use_list") {
    add_uses(node["list"], prefix + std::string(node["path"].text()) + "::", all, depth + 1);
  } else if (node.type() == "use_list") {
    for (const SyntaxNode& each : node.children()) add_uses(each, prefix, all, depth + 1);
  } else {
    all.push_back(prefix + std::string((node.type() == "use_as_clause" ? node["path"] : node).text()));
  }
}

Imports rust_imports(const SyntaxNode& node) {
  Imports all;
  if (node.type() == "use_declaration") add_uses(node["argument"], "", all);
  if (node.type() == "mod_item" && !node["body"]) all.push_back("self::" + std::string(node["name"].text()));
  return all;
}

Imports java_imports(const SyntaxNode& node) {
  const std::vector<SyntaxNode> parts = node.children();
  return parts.empty() ? Imports() : Imports{std::string(parts[0].text()) + (parts.size() > 1 ? ".*" : "")};
}

Imports written_imports(const SyntaxNode& node, Family family) {
  switch (family) {
    case Family::bash: {
      const std::string_view command = node["name"].text();
      return command == "source" || command == "." ? unquoted(node["argument"]) : Imports();
    }
    case Family::c:
    case Family::go: return unquoted(node["path"]);
    case Family::java: return java_imports(node);
    case Family::javascript: return script_imports_in(node);
    case Family::python: return python_imports(node);
    case Family::rust: return rust_imports(node);
  }
  return {};
}

}  // namespace

std::vector<std::string> imports_in(const SyntaxNode& node, Family family) {
  Imports all = written_imports(node, family);
  for (std::string& each : all) each = each.size() > max_import_size ? "" : squeezed(printable(each));
  std::erase(all, "");
  return all;
}

}  // namespace tenon::tools
