#pragma once

#include <ctime>

namespace tenon {

inline std::tm local_time(std::time_t time) {
  std::tm parts{};
  ::localtime_r(&time, &parts);
  return parts;
}

}  // namespace tenon
