// From HTML to Markdown.
#pragma once

#include <stop_token>
#include <string>
#include <string_view>

namespace tenon::tools {
class Runner;
}

namespace tenon::fetch {

struct Document {
  std::string title;
  std::string text;
  std::size_t start = 0;  // Of the part that the URL's fragment names.
};

// The page's main content, with links made absolute. No I/O. Throws Error, with a clause about "it".
// gumbo aborts on some malformed pages and takes minutes on others, so the daemon calls markdown_apart.
Document markdown_of(std::string_view html, std::string_view url, std::string_view fragment = {});

// The same in a process of its own, for ten seconds at most. Blocks. Also throws Cancelled.
Document markdown_apart(tools::Runner& runner, std::string_view html, std::string_view url, std::string_view fragment,
                        const std::stop_token& stop);

// That process: `tenond --markdown`.
int markdown_main();

}  // namespace tenon::fetch
