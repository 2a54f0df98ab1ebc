#include "tools/documents/docx.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <map>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/documents/table.hpp"
#include "tools/documents/xml.hpp"
#include "tools/documents/zip.hpp"

namespace tenon::tools {
namespace {

constexpr std::size_t max_part = std::size_t{64} << 20;
constexpr int list_levels = 9;

std::string_view value_of(const XmlElement& element) { return element.attribute("val"); }

int number_of(std::string_view text, int otherwise, int most) {
  std::from_chars(text.begin(), text.end(), otherwise);
  return std::clamp(otherwise, 0, most);
}

bool is_on(const XmlElement& flag) { return flag && value_of(flag) != "0" && value_of(flag) != "false"; }

// With what changes its meaning: 10^(6) is not 106.
std::string marked(const std::string& text, const XmlElement& properties) {
  if (trim(text).empty()) return text;
  const std::string_view height = value_of(properties["vertAlign"]);
  if (height == "superscript" || height == "subscript")
    return fmt::format("{}({})", height == "subscript" ? '_' : '^', text);
  return is_on(properties["strike"]) || is_on(properties["dstrike"]) ? "~~" + text + "~~" : text;
}

// A formula's signs and brackets are in its structure, and not in its text.
std::string with_signs(const XmlElement& part, std::string inner) {
  const std::string_view name = part.name;
  const auto sign = [&](const char* properties, const char* key, std::string_view usual) {
    return std::string(part[properties][key] ? value_of(part[properties][key]) : usual);
  };
  if (name == "d") return sign("dPr", "begChr", "(") + inner + sign("dPr", "endChr", ")");
  if (name == "nary") return sign("naryPr", "chr", "∫") + inner;
  if (name == "acc") return inner + sign("accPr", "chr", "\u0302");
  if (inner.empty()) return inner;
  if (name == "rad") return "√" + inner;
  if (name == "deg" || name == "mr") return '[' + inner + ']';
  if (name == "num") return '(' + inner + ')';
  if (name == "den") return "/(" + inner + ')';
  if (name == "sup") return "^(" + inner + ')';
  if (name == "sub" || name == "lim") return "_(" + inner + ')';
  return inner;
}

// The children of one kind, by their ids.
class Lookup {
 public:
  Lookup(const XmlElement& parent, std::string_view kind, std::string_view key) {
    for (const XmlElement& child : parent.children) {
      if (child.name == kind) by_id_.emplace(child.attribute(key), &child);
    }
  }

  const XmlElement& operator[](std::string_view id) const {
    static const XmlElement absent;
    const auto found = by_id_.find(id);
    return found == by_id_.end() ? absent : *found->second;
  }

 private:
  std::map<std::string_view, const XmlElement*> by_id_;
};

XmlElement part_of(std::string_view archive, const std::string& name) {
  const std::optional<std::string> bytes = name.empty() ? std::nullopt : unzip(archive, name, max_part);
  return bytes ? parse_xml(*bytes) : XmlElement();
}

XmlElement relations_of(std::string_view archive, const std::filesystem::path& part) {
  return part_of(archive, part.parent_path() / "_rels" / (part.filename().native() + ".rels"));
}

std::string target_of(const XmlElement& relation, const std::filesystem::path& from) {
  return (from.parent_path() / relation.attribute("Target")).relative_path().lexically_normal();
}

std::string related(const XmlElement& relations, const std::filesystem::path& from, std::string_view type) {
  for (const XmlElement& relation : relations.children) {
    if (relation.attribute("Type").ends_with(type)) return target_of(relation, from);
  }
  return "";
}

class WordDocument {
 public:
  WordDocument(std::string_view archive, std::string name) : archive_(archive), name_(std::move(name)) {}

  std::string text() {
    const XmlElement document = part_of(archive_, name_);
    if (!document["body"]) throw BadInput("it is a zip archive, but no Word document");
    std::string text = blocks(document["body"], {relations_, "Relationship", "Id"});
    for (const std::string_view kind : {"footnote", "endnote", "comment"}) {
      const std::string name = related(relations_, name_, fmt::format("/{}s", kind));
      const XmlElement notes = part_of(archive_, name), relations = relations_of(archive_, name);
      const Lookup links(relations, "Relationship", "Id");
      for (const XmlElement& note : notes.children) {
        const std::string words(trim(blocks(note, links)));
        const std::string_view author = note.attribute("author");
        if (words.empty()) continue;
        text += fmt::format("{}: {}{}{}\n\n", mark(kind, note), author, author.empty() ? "" : ": ", words);
      }
    }
    return printable(trim(text));
  }

 private:
  static std::string mark(std::string_view kind, const XmlElement& note) {
    return fmt::format("[^{}{}]", kind, note.attribute("id"));
  }

  // Links repeat their addresses, and tables within tables their cells.
  std::string_view counted(std::string_view text) {
    repeated_ += text.size();
    if (repeated_ > max_part) throw BadInput("its text is over the limit of 64 MiB");
    return text;
  }

  std::string blocks(const XmlElement& parent, const Lookup& links) {
    std::string text;
    bool in_list = false;
    for (const XmlElement& child : parent.children) {
      const std::string start = child.name == "p" ? start_of(child["pPr"]) : "";
      const std::string block = child.name == "p"     ? words(child, links)
                                : child.name == "tbl" ? table(child, links)
                                                      : blocks(child, links);
      if (trim(block).empty()) continue;
      const bool is_item = !start.empty() && !start.starts_with('#');
      if (std::exchange(in_list, is_item) && is_item) text.pop_back();
      text.append(start).append(block, 0, block.find_last_not_of(" \n") + 1).append("\n\n");
    }
    return text;
  }

  std::string words(const XmlElement& parent, const Lookup& links) {
    std::string text;
    const XmlElement& properties = parent["rPr"];
    bool has_operand = false;
    for (const XmlElement& child : parent.children) {
      const std::string_view name = child.name;
      if (name == "pPr" || name == "rPr" || name == "del" || name == "moveFrom" || name == "Fallback") continue;
      if (name == "t") text += marked(child.text, properties);
      if (name == "tab") text += '\t';
      if (name == "br" || name == "cr") text += '\n';
      if (name == "noBreakHyphen") text += '-';
      if (name == "docPr") text += fmt::format("![{}](image)", child.attribute("descr"));
      if (name.ends_with("Reference")) text += mark(name.substr(0, name.find('R')), child);
      const std::string inner = name == "txbxContent" ? '\n' + blocks(child, links) : words(child, links);
      const std::string_view address = name == "hyperlink" ? links[child.attribute("id")].attribute("Target") : "";
      if (!address.empty() && address != inner) {
        text += fmt::format("[{}]({})", inner, counted(address));
      } else if (name == "e") {  // An operand in a formula.
        if (std::exchange(has_operand, true)) text += ", ";
        text += parent.name == "rad" || parent.name == "nary" ? '(' + inner + ')' : inner;
      } else {
        text += with_signs(child, inner);
      }
    }
    return text;
  }

  void add_cells(const XmlElement& parent, const Lookup& links, TableRows& rows) {
    for (const XmlElement& child : parent.children) {
      if (child.name == "tr" && child["trPr"]["del"]) continue;
      if (child.name == "tr") rows.emplace_back(number_of(value_of(child["trPr"]["gridBefore"]), 0, 63));
      if (child.name != "tc" || rows.empty()) {
        add_cells(child, links, rows);
        continue;
      }
      rows.back().push_back(blocks(child, links));
      const int span = number_of(value_of(child["tcPr"]["gridSpan"]), 1, 63);
      if (rows.back().size() < 64) rows.back().resize(rows.back().size() + std::max(span, 1) - 1);
    }
  }

  std::string table(const XmlElement& element, const Lookup& links) {
    TableRows rows;
    add_cells(element, links, rows);
    std::string text = markdown_table(std::move(rows));
    counted(text);
    return text;
  }

  // What makes a paragraph a heading or an item of a list, by itself or through its styles.
  std::string start_of(const XmlElement& properties) {
    const XmlElement* item = &properties["numPr"];
    const XmlElement* style = &styles_[value_of(properties["pStyle"])];
    for (int hops = 0; *style && hops < 10; ++hops, style = &styles_[value_of((*style)["basedOn"])]) {
      const std::string name = lowercase(value_of((*style)["name"]).substr(0, 20));
      if (name == "title" && hops == 0) return "# ";
      if (name.starts_with("heading ")) return std::string(std::max(number_of(name.substr(8), 1, 6), 1), '#') + ' ';
      if (!*item) item = &(*style)["pPr"]["numPr"];
    }
    const std::string_view id = value_of((*item)["numId"]);
    if (!lists_[id]) return "";
    const int depth = number_of(value_of((*item)["ilvl"]), 0, list_levels - 1);
    const XmlElement& design = designs_[value_of(lists_[id]["abstractNumId"])];
    const Lookup& levels = levels_.try_emplace(&design, design, "lvl", "ilvl").first->second;
    std::array<int, list_levels>& counts = counts_[std::string(id)];
    std::fill(counts.begin() + depth + 1, counts.end(), 0);
    const XmlElement& level = levels[std::to_string(depth)];
    const int number = number_of(value_of(level["start"]), 1, 1'000'000) + counts.at(depth)++;
    return std::string(std::size_t{4} * depth, ' ') +
           (value_of(level["numFmt"]) == "bullet" ? "- " : fmt::format("{}. ", number));
  }

  std::string_view archive_;
  std::string name_;
  XmlElement relations_ = relations_of(archive_, name_);
  XmlElement style_part_ = part_of(archive_, related(relations_, name_, "/styles"));
  XmlElement list_part_ = part_of(archive_, related(relations_, name_, "/numbering"));
  Lookup styles_{style_part_, "style", "styleId"};
  Lookup lists_{list_part_, "num", "numId"};
  Lookup designs_{list_part_, "abstractNum", "abstractNumId"};
  std::map<const XmlElement*, Lookup> levels_;                  // Of each design in use.
  std::map<std::string, std::array<int, list_levels>> counts_;  // Of each list's items so far.
  std::size_t repeated_ = 0;
};

}  // namespace

std::string docx_text(std::string_view bytes) {
  if (bytes.starts_with("\xD0\xCF\x11\xE0"))
    throw BadInput("it needs a password, or is in Word's old format: save it again as a plain .docx");
  return WordDocument(bytes, related(relations_of(bytes, ""), "", "/officeDocument")).text();
}

}  // namespace tenon::tools
