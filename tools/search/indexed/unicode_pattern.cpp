#include "tools/search/indexed/unicode_pattern.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>
#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/text_file.hpp"

namespace tenon::tools {
namespace {

constexpr std::uint32_t max_match_steps = 100'000;

template <class T>
using PcreOwned = std::unique_ptr<T, void (*)(T*)>;

PCRE2_SPTR pcre_units(std::string_view text) { return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data()); }

[[noreturn]] void throw_pcre_error(int status) {
  if (status == PCRE2_ERROR_NOSUBSTRING || status == PCRE2_ERROR_BADREPLACEMENT ||
      status == PCRE2_ERROR_REPMISSINGBRACE) {
    throw Error("a $ in the replacement names no group of the pattern; write $$ for a dollar sign, or set literal");
  }
  std::array<PCRE2_UCHAR, 256> text{};
  pcre2_get_error_message(status, text.data(), text.size());
  throw Error(fmt::format("the pattern cannot be matched: {}", reinterpret_cast<const char*>(text.data())));
}

// Decides which of a line's matches are replaced.
struct Sieve {
  std::span<const std::size_t> no_cuts;
  PCRE2_SIZE last_end = PCRE2_UNSET;
  UnicodePattern::Replaced count;

  static int refuses(pcre2_substitute_callout_block* match, void* data) {
    auto& self = *static_cast<Sieve*>(data);
    // To ripgrep and sed there is no empty match right after another, so that `.*` is replaced once in a line.
    if (std::exchange(self.last_end, match->ovector[1]) == match->ovector[1]) return 1;
    const bool cuts = std::ranges::any_of(std::span(match->ovector, std::size_t{2} * match->oveccount),
                                          [&](PCRE2_SIZE at) { return std::ranges::binary_search(self.no_cuts, at); });
    ++(cuts ? self.count.spared : self.count.made);
    return cuts ? 1 : 0;
  }
};

}  // namespace

struct UnicodePattern::Compiled {
  PcreOwned<pcre2_code> code{nullptr, pcre2_code_free};
  PcreOwned<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

UnicodePattern::UnicodePattern(const Translation& pattern) {
  const auto made = std::make_shared<Compiled>();
  int status = 0;
  PCRE2_SIZE offset = 0;
  const std::uint32_t options = PCRE2_UTF | (pattern.ignore_case ? PCRE2_CASELESS : 0);
  made->code.reset(
      pcre2_compile(pcre_units(pattern.for_unicode), pattern.for_unicode.size(), options, &status, &offset, nullptr));
  if (!made->code) throw_pcre_error(status);
  pcre2_set_match_limit(made->limits.get(), max_match_steps);
  compiled_ = made;
}

std::size_t UnicodePattern::find(std::string_view line) const {
  const PcreOwned<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  const int status =
      pcre2_match(compiled_->code.get(), pcre_units(line), line.size(), 0, 0, match.get(), compiled_->limits.get());
  if (status < PCRE2_ERROR_NOMATCH) throw_pcre_error(status);
  return status == PCRE2_ERROR_NOMATCH ? npos : pcre2_get_ovector_pointer(match.get())[0];
}

UnicodePattern::Replaced UnicodePattern::replace(std::string_view line, std::string_view replacement, bool literal,
                                                 std::span<const std::size_t> no_cuts, std::string& out) const {
  const std::uint32_t options = PCRE2_SUBSTITUTE_GLOBAL | PCRE2_SUBSTITUTE_UNSET_EMPTY |
                                PCRE2_SUBSTITUTE_OVERFLOW_LENGTH | (literal ? PCRE2_SUBSTITUTE_LITERAL : 0);
  const std::size_t start = out.size();
  PCRE2_SIZE size = line.size() + replacement.size() + 1;
  Sieve sieve;
  const PcreOwned<pcre2_match_context> context(pcre2_match_context_copy(compiled_->limits.get()),
                                               pcre2_match_context_free);
  pcre2_set_substitute_callout(context.get(), Sieve::refuses, &sieve);
  int count = PCRE2_ERROR_NOMEMORY;
  for (int tries = 0; tries < 2 && count == PCRE2_ERROR_NOMEMORY; ++tries) {  // The first tells the size that it needs.
    if (start + size > max_file_size)
      throw Error(fmt::format("it would be over the limit of {} MiB", max_file_size >> 20));
    out.resize(start + size);
    sieve = {no_cuts};
    count = pcre2_substitute(compiled_->code.get(), pcre_units(line), line.size(), 0, options, nullptr, context.get(),
                             pcre_units(replacement), replacement.size(), reinterpret_cast<PCRE2_UCHAR*>(&out[start]),
                             &size);
  }
  if (count < 0) throw_pcre_error(count);
  out.resize(start + size);
  return sieve.count;
}

std::size_t UnicodePattern::groups() const {
  std::uint32_t count = 0;
  pcre2_pattern_info(compiled_->code.get(), PCRE2_INFO_CAPTURECOUNT, &count);
  return count;
}

}  // namespace tenon::tools
