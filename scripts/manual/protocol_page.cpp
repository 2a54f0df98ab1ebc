// The fields come from the structs, and the words from the comments on them.
#include <regex>
#include <sstream>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/text.hpp"
#include "scripts/manual/manual.hpp"
#include "scripts/manual/wire.hpp"

namespace tenon::manual {
namespace {

// By struct, as in "HistoryResult", or by member, as in "History.limit".
using Comments = std::map<std::string, std::string>;

// A comment belongs to the declaration that it ends, or else to the next one.
void read_comments(const std::string& header, Comments& comments) {
  static const std::regex opening(R"(^ *struct (\w+).*\{$)"), member(R"((\w+)(?: = [^,;]+)?[,;])");
  std::vector<std::string> within;
  std::string comment;
  std::istringstream lines(header);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t slashes = line.find("// ");
    const std::string code(trim(line.substr(0, slashes)));
    if (slashes != std::string::npos) comment += (comment.empty() ? "" : " ") + line.substr(slashes + 3);
    if (code.empty() && !line.empty()) continue;
    if (std::smatch found; std::regex_match(code, found, opening)) {
      within.push_back((within.empty() ? "" : within.back()) + found.str(1));
      comments[within.back()] = comment;
    } else if (code == "};" && !within.empty()) {
      within.pop_back();
    } else if (!within.empty()) {
      for (std::sregex_iterator each(code.begin(), code.end(), member), end; each != end; ++each)
        comments[within.back() + '.' + each->str(1)] = comment;
    }
    comment.clear();
  }
}

class ProtocolPage {
 public:
  ProtocolPage() {
    for (const auto& entry : fs::directory_iterator("protocol/types")) {
      if (entry.path().extension() == ".hpp") read_comments(read_file(entry.path(), 1 << 20).value_or(""), comments_);
    }
  }

  std::string text() {
    std::string page =
        page_heading("Protocol reference", "`protocol/types/*methods.hpp`") +
        "These are tenon's additions to ACP; [the protocol](../protocol.md) says how to connect. Types are written as "
        "in\nTypeScript. A parameter with `?` may be left out, and is then empty, 0 or false unless it says "
        "otherwise.\n"
        "Paths are absolute and times are seconds since 1970, unless they say otherwise.\n\n## Methods\n";
    for (const auto& [name, method] : wire_.methods) page += section(name, method);
    page += "\n## Events\n\nThese are notifications from the daemon. One about a session also has its `sessionId`.\n";
    for (const auto& [name, event] : wire_.events) page += section(name, event);

    page += "\n## Types\n\n```ts\n";
    for (const auto& [name, fields] : wire_.structs) {
      if (!is_named_in_a_field(name)) continue;
      page += (comments_[name].empty() ? "" : "// " + comments_[name] + '\n') + block("interface " + name, fields);
    }
    for (const auto& [name, values] : wire_.enums) page += fmt::format("type {} = {}\n", name, values);
    return page + "```\n";
  }

 private:
  std::string section(const std::string& name, const Message& message) {
    if (!name.starts_with("_tenon/")) return "";
    if (comments_[message.name].empty()) throw Error(fmt::format("struct {} needs a comment above it", message.name));
    std::string shape = block("params", message.fields);
    if (message.result) shape += block("result", wire_.structs.at(*message.result));
    return fmt::format("\n### `{}`\n\n{}\n{}", name, comments_[message.name],
                       shape.empty() ? "" : "\n```ts\n" + shape + "```\n");
  }

  std::string block(const std::string& label, const Fields& fields) {
    if (fields.empty()) return "";
    std::string lines = label + " {\n";
    for (const auto& [declaration, member, usual] : fields) {
      const std::string remark(trim(comments_[member] + (usual.empty() ? "" : " By default " + usual + '.')));
      lines +=
          remark.empty() ? fmt::format("  {}\n", declaration) : fmt::format("  {:<26} // {}\n", declaration, remark);
    }
    return lines + "}\n";
  }

  bool is_named_in_a_field(const std::string& name) const {
    const std::regex word("\\b" + name + "\\b");
    const auto names_it = [&](const Field& field) { return std::regex_search(field.declaration, word); };
    return std::ranges::any_of(wire_.structs,
                               [&](const auto& each) { return std::ranges::any_of(each.second, names_it); });
  }

  const Wire wire_ = describe_wire();
  Comments comments_;
};

}  // namespace

std::string protocol_page() { return ProtocolPage().text(); }

}  // namespace tenon::manual
