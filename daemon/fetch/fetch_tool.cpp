#include <deque>

#include "daemon/agent/call_host.hpp"
#include "daemon/fetch/body.hpp"
#include "daemon/fetch/download.hpp"
#include "daemon/fetch/paging.hpp"
#include "daemon/fetch/web_data.hpp"
#include "daemon/fetch/web_tools.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/async.hpp"
#include "protocol/types/words.hpp"
#include "tools/documents/pdf.hpp"
#include "tools/images/media.hpp"
#include "tools/toolbox.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_part = 30'000;

net::HttpClient* fetch_client = nullptr;

// Long pages stay for a while, so that their offsets hold and their servers are asked once. For the loop's thread.
class RecentPages {
 public:
  static RecentPages& all() {
    static RecentPages pages;
    return pages;
  }

  std::shared_ptr<const Document> find(const std::string& key) const {
    const auto found = std::ranges::find(pages_, key, &Page::key);
    return found == pages_.end() ? nullptr : found->document;
  }

  void keep(std::string key, const std::shared_ptr<const Document>& document) {
    constexpr std::size_t most = 4;
    pages_.push_front({std::move(key), document});
    if (pages_.size() > most) pages_.pop_back();
    net::spawn(forget_later(document));
  }

 private:
  struct Page {
    std::string key;
    std::shared_ptr<const Document> document;
  };

  net::Task<> forget_later(std::weak_ptr<const Document> document) {
    co_await net::sleep(std::chrono::minutes(10), {});
    std::erase_if(pages_, [&](const Page& page) { return page.document == document.lock(); });
  }

  std::deque<Page> pages_;  // Newest first.
};

Document document_of(const Download& got, bool raw, tools::Context& context) {
  if (tools::is_pdf(got.body)) {
    Document pdf{.text = tools::pdf_text(context.runner, got.body, context.stop)};
    if (pdf.text.empty()) throw Error("it is a PDF with no text, as a scan is; download it, and read the file");
    return pdf;
  }
  const std::string type = lowercase(trim(got.content_type.substr(0, got.content_type.find(';'))));
  std::string text = decoded(got.body, got.content_type);
  if (holds(head(text, 8'000), {"\0", 1}) && !type.starts_with("text/"))
    throw Error(
        fmt::format("it is no text, but {} bytes of {}", got.body.size(), type.empty() ? "data" : summary(type, 80)));
  if (raw || !is_one_of(type, "text/html application/xhtml+xml")) return {.text = std::move(text)};
  return markdown_apart(context.runner, text, got.url.text, got.url.fragment, context.stop);
}

struct Fetch {
  static constexpr std::string_view name = "fetch", description = "Get a web page as Markdown, or a PDF's text.";

  std::string url;
  Arg<std::optional<std::size_t>, "Byte to start at"> offset;
  Arg<std::optional<bool>, "Keep the HTML"> raw;

  tools::Intent intent() const { return intent_to_fetch(parse_url(url)); }

  ToolResult run(tools::Context& context) const try {
    const Url asked = parse_url(url);
    const bool as_it_is = raw->value_or(false);
    const std::size_t room = std::min(context.output_limit, max_part);
    const std::string key = fmt::format("{} {} {}", agent::CallHost::of(context).session.id(), as_it_is, asked.text);
    if (const std::size_t from = offset->value_or(0); from > 0) {
      if (const auto kept = session::on_loop([&] { return RecentPages::all().find(key); }))
        return ToolResult::ok(part_of(*kept, from, room, false));
    }

    const Download got =
        download(*fetch_client, asked, as_it_is ? "*/*" : "text/markdown, text/html;q=0.9, */*;q=0.8", context);
    const std::string moved = got.url.text == asked.text ? "" : fmt::format("[Redirected to {}]\n", got.url.text);
    if (got.status / 100 != 2) return ToolResult::failure(moved + refusal(got, context));
    if (tools::is_image(got.body))
      return {.content = {Text{moved + "[An image from the web]"}, tools::admit_media(got.body)}};

    const auto document = std::make_shared<const Document>(document_of(got, as_it_is, context));
    if (trim(document->text).empty()) return ToolResult::ok(moved + nothing_in(got));
    const bool is_long = document->text.size() > room;
    if (is_long) session::on_loop([&] { RecentPages::all().keep(key, document); });
    const std::size_t start = is_long && document->start < document->text.size() ? document->start : 0;
    return ToolResult::ok(moved + part_of(*document, offset->value_or(start), room, true));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    if (std::string_view(error.what()).starts_with("Refused")) throw;
    throw Error(fmt::format("Cannot fetch {}: {}", summary(url, 200), made_inert(error.what())));
  }

  // The page of an error often says what to do.
  static std::string refusal(Download got, tools::Context& context) {
    std::string status = fmt::format("{} answered with status {}.", got.url.host, got.status);
    got.body.resize(std::min<std::size_t>(got.body.size(), 200'000));
    try {
      const std::string text = document_of(got, false, context).text;
      return trim(text).empty() ? status : status + '\n' + as_web_data(head(text, 1'000));
    } catch (const Cancelled&) {
      throw;
    } catch (const Error&) {
      return status;
    }
  }

  static std::string nothing_in(const Download& got) {
    return holds(got.body, "<script") ? "[The page has no text until its scripts run. The browser tool runs them.]"
                                      : "[The page has no text.]";
  }
};
BOOST_DESCRIBE_STRUCT(Fetch, (), (url, offset, raw))

}  // namespace

void add_fetch(net::HttpClient& http) {
  fetch_client = &http;
  tools::add_tool(tools::make_tool<Fetch>(), "webfetch fetchurl readurl", tools::Placing::spare);
}

}  // namespace tenon::fetch
