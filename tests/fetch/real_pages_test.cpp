// Pages from Debian's documentation packages. What their HTML holds must be there when cmark-gfm reads the Markdown.
#include <set>
#include <span>

#include <boost/url/pct_string_view.hpp>
#include <cmark-gfm-core-extensions.h>
#include <gumbo.h>

#include "web.hpp"

namespace tenon::test {
namespace {

constexpr std::array real_pages{"postgresql-doc-15/html/sql-select.html",
                                "postgresql-doc-15/html/functions-string.html",
                                "postgresql-doc-15/html/datatype-numeric.html",
                                "postgresql-doc-15/html/runtime-config-wal.html",
                                "postgresql-doc-15/html/libpq-connect.html",
                                "git-doc/git-rebase.html",
                                "git-doc/git-log.html",
                                "git-doc/gitattributes.html",
                                "git-doc/user-manual.html",
                                "git-doc/git-format-patch.html",
                                "cmake-data/html/command/find_package.html",
                                "cmake-data/html/command/install.html",
                                "cmake-data/html/manual/cmake-buildsystem.7.html",
                                "cmake-data/html/module/FetchContent.html",
                                "cmake-data/html/manual/cmake-generator-expressions.7.html",
                                "apache2-doc/manual/en/mod/mod_rewrite.html",
                                "apache2-doc/manual/en/mod/core.html",
                                "apache2-doc/manual/en/expr.html",
                                "apache2-doc/manual/en/howto/auth.html",
                                "apache2-doc/manual/en/mod/mod_log_config.html"};

// By kind: headings, code, cells and links.
using Parts = std::map<std::string, std::multiset<std::string>>;

std::string letters(std::string text) {
  std::erase_if(text, [](unsigned char c) { return c >= 0x80 || std::isalnum(c) == 0; });
  return text;
}

// A link's last segment and fragment, which stay as they are when it is made absolute.
std::string ending(std::string_view url) {
  const std::string_view last = trim(url).substr(trim(url).rfind('/') + 1);
  const auto escaped = boost::urls::make_pct_string_view(last);
  return letters(escaped ? escaped->decode() : std::string(last));
}

// Returns the node's text. What is inside a menu, a button or a script does not count.
std::string collect(const GumboNode* node, Parts& parts, bool in_code) {
  if (node->type == GUMBO_NODE_TEXT || node->type == GUMBO_NODE_WHITESPACE) return node->v.text.text;
  if (node->type != GUMBO_NODE_ELEMENT) return "";
  const GumboElement& element = node->v.element;
  const auto value = [&](const char* name) {
    const GumboAttribute* found = gumbo_get_attribute(&element.attributes, name);
    return std::string(found != nullptr ? found->value : "");
  };
  if (element.tag == GUMBO_TAG_HEAD || element.tag == GUMBO_TAG_SCRIPT || element.tag == GUMBO_TAG_BUTTON ||
      value("role") == "navigation" || value("role") == "contentinfo" || value("role") == "search") {
    return "";
  }
  std::string text = element.tag == GUMBO_TAG_BR ? "\n" : value("alt");
  for (const void* child : std::span(element.children.data, element.children.length))
    text += collect(static_cast<const GumboNode*>(child), parts, in_code || element.tag == GUMBO_TAG_PRE);
  if (letters(text).empty()) return text;
  if (element.tag >= GUMBO_TAG_H1 && element.tag <= GUMBO_TAG_H6)
    parts["headings"].insert(fmt::format("{} {}", element.tag - GUMBO_TAG_H1 + 1, letters(text)));
  if (element.tag == GUMBO_TAG_PRE) parts["code"].emplace(trim(text));
  if (element.tag == GUMBO_TAG_TD || element.tag == GUMBO_TAG_TH) parts["cells"].insert(letters(text));
  if (element.tag == GUMBO_TAG_A && !in_code && !value("href").empty()) parts["links"].insert(ending(value("href")));
  return text;
}

std::string collect(cmark_node* node, Parts& parts) {
  const char* literal = cmark_node_get_literal(node);
  std::string text = literal != nullptr ? literal : "";
  for (cmark_node* child = cmark_node_first_child(node); child != nullptr; child = cmark_node_next(child))
    text += collect(child, parts);
  const std::string_view type = cmark_node_get_type_string(node);
  if (type == "heading")
    parts["headings"].insert(fmt::format("{} {}", cmark_node_get_heading_level(node), letters(text)));
  if (type == "code_block" || type == "code") parts["code"].emplace(trim(text));
  if (type == "table_cell") parts["cells"].insert(letters(text));
  if (type == "link") parts["links"].insert(ending(cmark_node_get_url(node)));
  return text;
}

Parts parts_of_html(const std::string& html) {
  Parts parts;
  GumboOutput* tree = gumbo_parse(html.c_str());
  collect(tree->root, parts, false);
  gumbo_destroy_output(&kGumboDefaultOptions, tree);
  return parts;
}

Parts parts_of_markdown(const std::string& markdown) {
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(cmark_parser_new(0), cmark_parser_free);
  cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension("table"));
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> tree(cmark_parser_finish(parser.get()), cmark_node_free);
  Parts parts;
  collect(tree.get(), parts);
  return parts;
}

class RealPages : public WebTest {
 public:
  std::string fetch_all_of(const std::string& url) {
    Client client = box.connect();
    std::string whole;
    for (bool goes_on = true; goes_on;) {
      client.turn(prompt("fetch", {{"url", url}, {"offset", whole.size()}}));
      const std::string part = result();
      const std::size_t start = whole.empty() ? part.find("\n\n") + 2 : part.find('\n') + 1;  // After the title.
      whole += part.substr(start, std::min(part.rfind("\n\nOther sections"), part.rfind("\n</web_data>")) - start);
      goes_on = part.ends_with(fmt::format("Go on with offset={}.]", whole.size()));
    }
    return whole;
  }
};

TEST_F(RealPages, KeepTheirHeadingsCodeTablesAndLinks) {
  box.configure({{"compact_at", 0}});
  std::map<std::string, int> total, kept;
  for (const std::string name : real_pages) {
    const auto html = read_file("/usr/share/doc/" + name, 1 << 24);
    if (!html) GTEST_SKIP() << "This needs /usr/share/doc/" << name;
    local.serve('/' + name, {*html});
    Parts found = parts_of_markdown(fetch_all_of(local.url('/' + name)));
    for (const auto& [kind, wanted] : parts_of_html(*html)) {
      for (const std::string& part : wanted) {
        const auto match = found[kind].find(part);
        ++total[kind];
        kept[kind] += match != found[kind].end() ? 1 : 0;
        if (match != found[kind].end())
          found[kind].erase(match);
        else
          std::cout << name << " lacks among its " << kind << ": " << summary(part, 80) << '\n';
      }
    }
  }
  for (const auto& [kind, count] : total) {
    std::cout << kind << ": " << kept[kind] << " of " << count << '\n';
    EXPECT_GT(count, 500) << kind;
    EXPECT_GE(kept[kind], kind == "headings" || kind == "code" ? count : count * 99 / 100) << kind;
  }
  EXPECT_THAT(total, SizeIs(4));
}

}  // namespace
}  // namespace tenon::test
