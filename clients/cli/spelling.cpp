#include "clients/cli/spelling.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <utf8proc.h>

#include "protocol/types/text.hpp"

namespace tenon::cli {

std::string spelled_out(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    utf8proc_int32_t code = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size = std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes, std::ssize(text), &code), 1);
    const utf8proc_category_t category = utf8proc_category(code);
    const bool hides =
        (category == UTF8PROC_CATEGORY_CC && code != '\n' && code != '\t') || category == UTF8PROC_CATEGORY_CF;
    shown += hides ? fmt::format("<U+{:04X}>", code) : text.substr(0, size);
    text.remove_prefix(size);
  }
  return printable(shown);
}

}  // namespace tenon::cli
