#pragma once

#include "protocol/types/text.hpp"

namespace tenon::tools {

// Control characters are pictured, as dropping them could make one file's name look like another's.
inline std::string title_of(std::string_view verb, std::string_view names) {
  std::string title = std::string(verb) + ' ';
  for (const char byte : names) {
    if (static_cast<unsigned char>(byte) < ' ') {
      title.append("\xe2\x90").push_back(static_cast<char>(0x80 + byte));  // From U+2400 on.
    } else {
      title += byte;
    }
  }
  return summary(title, 125);
}

}  // namespace tenon::tools
