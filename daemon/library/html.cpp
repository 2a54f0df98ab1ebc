#include <algorithm>
#include <cstdlib>
#include <memory>
#include <mutex>

#include <cmark-gfm-core-extensions.h>
#include <fmt/format.h>

#include "daemon/library/document.hpp"

namespace tenon::library {
namespace {

using Kind = Passage::Kind;

constexpr std::string_view page_head = R"(<!doctype html>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<style>
:root { color-scheme: light dark; --page: #fff; --ink: #1f2328; --dim: #59636e; --line: #d8dee4; --well: #f5f7f9;
  --accent: #0b62c9; --prompt: #edf4fe; --bad: #c5222e; --good: #17773a; --star: #b47d00 }
@media (prefers-color-scheme: dark) { :root { --page: #14171c; --ink: #e2e7ed; --dim: #96a0ab; --line: #323943;
  --well: #1c2128; --accent: #6cb0ff; --prompt: #19273a; --bad: #ff8a80; --good: #62d17f; --star: #e8bb4a } }
body { max-width: 50rem; margin: 2.5rem auto 5rem; padding: 0 1rem; background: var(--page); color: var(--ink);
  font: 16px/1.55 system-ui, sans-serif; overflow-wrap: break-word }
header { border-bottom: 1px solid var(--line) }
header h1 { margin: 0; font-size: 1.5rem; line-height: 1.3 }
header p, small, summary, .notice, blockquote { color: var(--dim); font-size: .875rem }
a { color: var(--accent) }
img { display: block; max-width: 100%; margin: .5rem 0; border-radius: 6px }
pre, code { font: .84rem/1.5 ui-monospace, monospace; background: var(--well); border-radius: 6px }
code { padding: .1em .3em }
pre { padding: .7rem .9rem; overflow: auto }
pre code { padding: 0 }
table { display: block; overflow: auto; border-collapse: collapse }
th, td { padding: .3rem .8rem; border: 1px solid var(--line) }
blockquote { margin-left: 0; padding-left: 1rem; border-left: 3px solid var(--line); font-size: 1rem }
.prompt { margin: 2rem 0 1rem; padding: .6rem 1rem .8rem; background: var(--prompt); border-radius: 8px }
.plain { white-space: pre-wrap; unicode-bidi: plaintext }
.reply h1, .reply h2, .reply h3 { font-size: 1.1rem }
.starred { position: relative; padding-left: 1rem; border-left: 3px solid var(--star) }
.starred::before { content: "★"; float: right; color: var(--star) }
details { margin: .35rem 0 }
details pre { max-height: 32rem; margin: .35rem 0 }
details .plain { margin: .35rem 0 .35rem 1rem; color: var(--dim) }
summary { cursor: pointer }
.failed, .failed summary, del.line { color: var(--bad) }
ins.line { color: var(--good) }
.line { text-decoration: none }
</style>
)";

std::string escaped(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (const char c : text) {
    switch (c) {
      case '&': out += "&amp;"; break;
      case '<': out += "&lt;"; break;
      case '>': out += "&gt;"; break;
      case '"': out += "&quot;"; break;
      default: out += c;
    }
  }
  return out;
}

// The library would leave raw HTML out, and load images. Here the first is shown as text, and the second are links.
void defuse(cmark_node* document) {
  std::vector<cmark_node*> nodes;
  const std::unique_ptr<cmark_iter, void (*)(cmark_iter*)> walk(cmark_iter_new(document), cmark_iter_free);
  for (cmark_event_type event{}; (event = cmark_iter_next(walk.get())) != CMARK_EVENT_DONE;) {
    if (event == CMARK_EVENT_ENTER) nodes.push_back(cmark_iter_get_node(walk.get()));
  }
  for (cmark_node* node : nodes) {
    const cmark_node_type type = cmark_node_get_type(node);
    cmark_node* safe = nullptr;
    if (type == CMARK_NODE_IMAGE) {
      safe = cmark_node_new(CMARK_NODE_LINK);
      cmark_node_set_url(safe, cmark_node_get_url(node));
      cmark_node* label = cmark_node_new(CMARK_NODE_TEXT);
      cmark_node_set_literal(label, "[image] ");
      cmark_node_append_child(safe, label);
      while (cmark_node* child = cmark_node_first_child(node)) {
        if (cmark_node_append_child(safe, child) == 0) break;
      }
    } else if (type == CMARK_NODE_HTML_BLOCK || type == CMARK_NODE_HTML_INLINE) {
      safe = cmark_node_new(type == CMARK_NODE_HTML_BLOCK ? CMARK_NODE_CODE_BLOCK : CMARK_NODE_TEXT);
      cmark_node_set_literal(safe, cmark_node_get_literal(node));
    }
    if (safe != nullptr) cmark_node_free(cmark_node_replace(node, safe) != 0 ? node : safe);
  }
}

std::string rendered(const std::string& markdown) {
  static std::mutex mutex;  // Its extensions change tables that all parsers share.
  const std::scoped_lock lock(mutex);
  cmark_gfm_core_extensions_ensure_registered();
  const std::unique_ptr<cmark_parser, void (*)(cmark_parser*)> parser(cmark_parser_new(CMARK_OPT_DEFAULT),
                                                                      cmark_parser_free);
  for (const char* name : {"table", "strikethrough", "tasklist"}) {
    cmark_parser_attach_syntax_extension(parser.get(), cmark_find_syntax_extension(name));
  }
  cmark_parser_feed(parser.get(), markdown.data(), markdown.size());
  const std::unique_ptr<cmark_node, void (*)(cmark_node*)> document(cmark_parser_finish(parser.get()), cmark_node_free);
  defuse(document.get());
  const std::unique_ptr<char, void (*)(void*)> html(cmark_render_html(document.get(), CMARK_OPT_DEFAULT, nullptr),
                                                    std::free);
  return html.get();
}

std::string block(std::string_view text) { return text.empty() ? "" : "<pre>" + escaped(text) + "</pre>"; }

std::string coloured(std::string_view diff) {
  if (diff.empty()) return "";
  std::string html = "<pre>";
  for (std::string_view line; !diff.empty(); diff.remove_prefix(line.size())) {
    line = diff.substr(0, std::min(diff.find('\n'), diff.size() - 1) + 1);
    const std::string_view tag = line[0] == '+' ? "ins" : "del";
    html += line[0] == '+' || line[0] == '-' ? fmt::format("<{0} class=\"line\">{1}</{0}>", tag, escaped(line))
                                             : escaped(line);
  }
  return html + "</pre>";
}

std::string attachments(const Passage& passage) {
  std::string html;
  for (const Media* media : passage.media) {
    html += media->mime.starts_with("image/")
                ? fmt::format(R"(<img alt="Attachment" src="data:{};base64,{}">)", escaped(media->mime),
                              escaped(media->data))
                : fmt::format("<p><small>Attachment: {}</small></p>", escaped(media->mime));
  }
  return html;
}

std::string html_of(const Passage& passage) {
  const std::string heading = escaped(passage.heading);
  const std::string_view state = passage.failed ? " failed" : "";
  switch (passage.kind) {
    case Kind::prompt:
      return fmt::format(R"(<section class="prompt"><small>{}</small><div class="plain">{}</div>{}</section>)", heading,
                         escaped(passage.text), attachments(passage));
    case Kind::reasoning:
      return fmt::format(R"(<details><summary>{}</summary><div class="plain">{}</div></details>)", heading,
                         escaped(passage.text));
    case Kind::reply:
      return fmt::format(R"(<section class="reply{}">{}</section>)", passage.starred ? " starred" : "",
                         rendered(passage.text));
    case Kind::call:
      return fmt::format(R"(<details class="call{}"{}><summary>{}</summary>{}{}{}</details>)", state,
                         passage.diff.empty() ? "" : " open", heading, block(passage.command),
                         passage.diff.empty() ? block(passage.text) : coloured(passage.diff), attachments(passage));
    case Kind::notice: break;
  }
  return fmt::format(R"(<p class="notice plain{}">{}</p>)", state, escaped(passage.text));
}

}  // namespace

std::string to_html(const Archive& archive) {
  std::string page = fmt::format("{0}<title>{1}</title>\n<header><h1>{1}</h1><p>{2}</p></header>\n", page_head,
                                 escaped(archive.title), escaped(byline_of(archive)));
  for (const Passage& passage : passages_of(archive)) page.append(html_of(passage)).append("\n");
  return page;
}

}  // namespace tenon::library
