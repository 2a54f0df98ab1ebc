#include "tools/map/languages.hpp"

#include <cstdlib>
#include <map>
#include <mutex>

#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

// From scripts/grammars/unpack.c.
extern "C" {
TSLanguage *unpack_c(), *unpack_cpp(), *unpack_go(), *unpack_java(), *unpack_javascript(), *unpack_python(),
    *unpack_rust(), *unpack_tsx(), *unpack_typescript();
const TSLanguage* tree_sitter_bash();
}

namespace tenon::tools {
namespace {

using Is = SymbolKind;
using Needs = Definition::Needs;

constexpr Definition of_bash[] = {{"function_definition"}};

constexpr Definition of_c[] = {
    {"function_definition", Is::function, "declarator"},
    {"declaration field_declaration", Is::function, "declarator", Needs::prototype},
    {"declaration", Is::value, "declarator"},
    {"struct_specifier union_specifier enum_specifier class_specifier", Is::type, "name", Needs::body},
    {"type_definition", Is::type, "declarator"},
    {"alias_declaration concept_definition", Is::type},
    {"namespace_definition", Is::space},
    {"preproc_function_def"},
    {"preproc_def", Is::value, "name", Needs::value},
};

constexpr Definition of_go[] = {
    {"function_declaration method_declaration method_elem"},
    {"type_spec type_alias", Is::type},
    {"const_spec var_spec", Is::value},
};

constexpr Definition of_java[] = {
    {"method_declaration constructor_declaration compact_constructor_declaration"},
    {"class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration",
     Is::type},
};

constexpr Definition of_javascript[] = {
    {"function_declaration generator_function_declaration method_definition function_signature method_signature "
     "abstract_method_signature"},
    {"class class_declaration abstract_class_declaration interface_declaration enum_declaration type_alias_declaration",
     Is::type},
    {"variable_declarator public_field_definition", Is::function, "name", Needs::function},
    {"field_definition", Is::function, "property", Needs::function},
    {"pair", Is::function, "key", Needs::function},
    {"assignment_expression", Is::function, "left", Needs::function},
    {"variable_declarator", Is::value},
    {"internal_module module", Is::space},
};

constexpr Definition of_python[] = {
    {"function_definition"},
    {"class_definition", Is::type},
    {"type_alias_statement", Is::type, "left"},
    {"assignment", Is::value, "left"},
};

constexpr Definition of_rust[] = {
    {"function_item function_signature_item macro_definition"},
    {"struct_item enum_item union_item trait_item type_item", Is::type},
    {"impl_item", Is::extension, "type"},
    {"mod_item", Is::space, "name", Needs::body},
    {"const_item static_item", Is::value},
};

constexpr std::string_view script_imports = "import_statement export_statement import_require_clause call_expression";

// A header is read as C++, whose grammar takes nearly all of C.
constexpr Language languages[] = {
    {Family::bash, "sh bash", "sh bash dash", of_bash, "command", nullptr},
    {Family::c, "c", "", of_c, "preproc_include", unpack_c},
    {Family::c, "h hh hpp hxx cc cpp cxx ipp tpp cu", "", of_c, "preproc_include", unpack_cpp},
    {Family::go, "go", "", of_go, "import_spec", unpack_go},
    {Family::java, "java", "", of_java, "import_declaration", unpack_java},
    {Family::javascript, "js jsx mjs cjs", "node", of_javascript, script_imports, unpack_javascript},
    {Family::javascript, "ts mts cts", "", of_javascript, script_imports, unpack_typescript},
    {Family::javascript, "tsx", "", of_javascript, script_imports, unpack_tsx},
    {Family::python, "py pyi pyw", "python python3", of_python, "import_statement import_from_statement",
     unpack_python},
    {Family::rust, "rs", "", of_rust, "use_declaration mod_item", unpack_rust},
};

std::string_view interpreter_in(std::string_view text) {
  if (!text.starts_with("#!")) return {};
  std::string_view line = text.substr(0, std::min<std::size_t>(text.find('\n'), 200)).substr(2);
  while (!(line = trim(line)).empty()) {
    const std::string_view word = line.substr(0, line.find(' '));
    const std::string_view program = file_name_of(word);
    if (program != "env" && !word.starts_with('-')) return program.substr(0, program.find('.'));
    line.remove_prefix(word.size());
  }
  return {};
}

}  // namespace

std::shared_ptr<const TSLanguage> Language::grammar() const {
  if (unpack == nullptr) return {tree_sitter_bash(), [](const TSLanguage*) {}};
  static std::mutex mutex;
  static std::map<const Language*, std::weak_ptr<const TSLanguage>> unpacked;
  const std::scoped_lock lock(mutex);
  std::shared_ptr<const TSLanguage> grammar = unpacked[this].lock();
  if (!grammar) unpacked[this] = grammar = std::shared_ptr<TSLanguage>(unpack(), std::free);
  if (!grammar) throw std::bad_alloc();
  return grammar;
}

std::string ending_of(std::string_view path) {
  const std::string_view name = file_name_of(path);
  return name.find('.') == npos ? "" : lowercase(name.substr(name.rfind('.') + 1));
}

const Language* language_of(std::string_view path, std::string_view text) {
  const std::string ending = ending_of(path);
  const std::string_view word = ending.empty() ? interpreter_in(text) : ending;
  for (const Language& language : languages) {
    if (is_one_of(word, ending.empty() ? language.interpreters : language.endings)) return &language;
  }
  return nullptr;
}

}  // namespace tenon::tools
