#include "tools/mcp/content.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/images/media.hpp"
#include "tools/shell/output.hpp"

namespace tenon::tools::mcp {
namespace {

constexpr std::size_t max_media = 8;

struct Gathered {
  void add_bytes(std::string_view base64, std::string_view mime) {
    try {
      if (media.size() == max_media) throw BadInput(fmt::format("a result may hold {} images", max_media));
      media.emplace_back(admit_media(from_base64(base64)));
    } catch (const BadInput& error) {
      lines.push_back(fmt::format("[Left out {}: {}]", mime.empty() ? "some data" : summary(mime, 60), error.what()));
    }
  }

  void add_resource(Peek resource) {
    lines.push_back(fmt::format("[Resource {}]", resource["uri"].text()));
    if (resource["blob"]) return add_bytes(resource["blob"].text(), resource["mimeType"].text());
    add_text(resource["text"].text());
  }

  void add_text(std::string_view text) {
    has_text = has_text || !text.empty();
    lines.emplace_back(text);
  }

  void add(Peek block) {
    const std::string_view type = block["type"].text();
    if (type == "text") return add_text(block["text"].text());
    if (type == "image") return add_bytes(block["data"].text(), block["mimeType"].text());
    if (type == "resource") return add_resource(block["resource"]);
    lines.push_back(type == "resource_link" ? fmt::format("[Link to the resource {}: {}. {}]", block["uri"].text(),
                                                          block["name"].text(), block["description"].text())
                                            : fmt::format("[Left out content of the type {}]", summary(type, 40)));
  }

  std::vector<std::string> lines;
  std::vector<Content> media;
  bool has_text = false;
};

}  // namespace

std::vector<Content> content_of(const json::value& result, std::size_t limit,
                                const std::function<std::string(std::string)>& hide) {
  const Peek peek(result);
  Gathered all;
  for (const json::value& block : peek["content"].items()) all.add(Peek(block));
  for (const json::value& resource : peek["contents"].items()) all.add_resource(Peek(resource));
  for (const json::value& message : peek["messages"].items()) {
    if (Peek(message)["role"].text() == "assistant") all.lines.emplace_back("[In the assistant's voice]");
    all.add(Peek(message)["content"]);
  }
  // A server that gives both says the same in both.
  if (!all.has_text && peek["structuredContent"]) all.add_text(serialize(peek["structuredContent"].value()));

  std::string text = hide(fmt::to_string(fmt::join(all.lines, "\n")));
  if (text.size() > limit) {
    Excerpt excerpt(limit);
    excerpt.add(text);
    text = excerpt.text();
  }
  if (!trim(text).empty()) all.media.insert(all.media.begin(), Text{to_utf8(std::move(text))});
  return std::move(all.media);
}

}  // namespace tenon::tools::mcp
