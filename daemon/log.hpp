// The daemon's own log. It names sessions, models and errors, never keys, prompts or the content of files.
#pragma once

#include <fmt/core.h>

#include "protocol/types/fd.hpp"

namespace tenon::log {

// Until this is called, or if the file cannot be written, lines are dropped.
void open(const fs::path& file);

void write(bool is_warning, std::string_view line);

template <class... Args>
void info(fmt::format_string<Args...> format, Args&&... args) {
  write(false, fmt::format(format, std::forward<Args>(args)...));
}

template <class... Args>
void warn(fmt::format_string<Args...> format, Args&&... args) {
  write(true, fmt::format(format, std::forward<Args>(args)...));
}

}  // namespace tenon::log
