// The words of names, tasks and questions, as they are compared.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace tenon::map {

// A hash for each word, the same for most of its forms: "parseHeaders" gives those of "parsing" and "header".
std::vector<std::uint32_t> stems_of(std::string_view text);

// At most 64 different words of a task or question, without "how", "the" and the like unless it has no others.
// "camelCase" gives itself and its parts.
std::vector<std::string> telling_words(std::string_view text);

// Whether tests are what is asked about.
bool is_about_tests(const std::vector<std::string>& words);

}  // namespace tenon::map
