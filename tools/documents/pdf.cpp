#include "tools/documents/pdf.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/documents/converter.hpp"

namespace tenon::tools {
namespace {

std::string run_poppler(Runner& runner, std::string_view program, std::vector<std::string> arguments,
                        std::string_view bytes, const std::stop_token& stop) {
  try {
    return convert(runner, {program, "poppler-utils", std::move(arguments)}, bytes, stop);
  } catch (const BadInput& error) {
    if (std::string_view(error.what()).find("password") != npos) throw BadInput("the PDF needs a password");
    throw BadInput(fmt::format("the PDF is damaged ({})", error.what()));
  }
}

// The layout keeps a table's columns apart, but its wide gaps would be most of the tokens.
std::string tightened(std::string_view page) {
  std::string text;
  for (const char c : printable(page)) {
    if (c == '\n') text.erase(text.find_last_not_of(' ') + 1);
    const bool is_spare = c == '\n' ? text.empty() || text.ends_with("\n\n") : c == ' ' && text.ends_with("        ");
    if (!is_spare) text += c;
  }
  return text.erase(text.find_last_not_of(" \n") + 1);
}

}  // namespace

std::string pdf_text(Runner& runner, std::string_view bytes, const std::stop_token& stop) {
  const std::string all = run_poppler(runner, "pdftotext", {"-layout", "-enc", "UTF-8", "-", "-"}, bytes, stop);
  const auto pages = std::ranges::count(all, '\f');
  std::string text;
  bool has_text = false;
  std::string_view rest = all;
  for (int number = 1; number <= pages; ++number) {
    const std::string page = tightened(rest.substr(0, rest.find('\f')));
    rest.remove_prefix(rest.find('\f') + 1);
    has_text |= !page.empty();
    text += fmt::format("[Page {} of {}{}\n", number, pages, page.empty() ? " has no text]" : "]\n" + page);
  }
  return has_text ? text : "";
}

int pdf_page_count(Runner& runner, std::string_view bytes, const std::stop_token& stop) {
  const std::string facts = '\n' + run_poppler(runner, "pdfinfo", {"-"}, bytes, stop);
  const std::string_view count = trim(std::string_view(facts).substr(facts.rfind("\nPages:") + 7));
  int pages = 0;
  std::from_chars(count.begin(), count.end(), pages);
  return pages;
}

std::string pdf_page_image(Runner& runner, std::string_view bytes, int page, int side, const std::stop_token& stop) {
  return run_poppler(runner, "pdftoppm",
                     {"-png", "-singlefile", "-f", std::to_string(page), "-scale-to", std::to_string(side), "-"}, bytes,
                     stop);
}

}  // namespace tenon::tools
