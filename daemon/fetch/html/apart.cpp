// The converter's process reads the URL, the fragment and the HTML, and prints the start, the title and the Markdown.
// Each but the last is a line.
#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "daemon/fetch/html/markdown.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/program.hpp"

namespace tenon::fetch {
namespace {

constexpr std::size_t max_piped = std::size_t{96} << 20;
constexpr int refused = 3;  // The exit status, with the reason as output.

}  // namespace

Document markdown_apart(tools::Runner& runner, std::string_view html, std::string_view url, std::string_view fragment,
                        const std::stop_token& stop) {
  const tools::Exit exit = tools::run_to_end(runner, {.arguments = {runner.program(), "--markdown"}, .folder = "/"},
                                             fmt::format("{}\n{}\n{}", url, take_line(fragment), html),
                                             {std::chrono::seconds(10), {}, max_piped}, stop);
  if (exit.code == refused) throw Error(exit.output);
  if (exit.code != 0) throw Error("the parser of its HTML " + exit.failure);
  std::string_view printed = exit.output;
  const std::size_t start = std::stoul(std::string(take_line(printed)));
  return {std::string(take_line(printed)), std::string(printed), start};
}

int markdown_main() try {
  const rlimit no_core{};
  ::setrlimit(RLIMIT_CORE, &no_core);
  const std::string input = read_all(STDIN_FILENO, "the page", max_piped);
  std::string_view html = input;
  const std::string_view url = take_line(html);
  const std::string_view fragment = take_line(html);
  const Document page = markdown_of(html, url, fragment);
  return write_all(STDOUT_FILENO, fmt::format("{}\n{}\n{}", page.start, page.title, page.text)) ? 0 : 1;
} catch (const Error& error) {
  return write_all(STDOUT_FILENO, error.what()) ? refused : 1;
}

}  // namespace tenon::fetch
