#include "protocol/types/methods.hpp"

#include <sys/stat.h>

#include "protocol/types/text.hpp"

namespace tenon::method {

Hello Hello::of_this_process() {
  const mode_t mask = ::umask(0);
  ::umask(mask);
  return of(current_environment(), mask);
}

Hello Hello::of(const Environment& environment, unsigned umask) {
  Hello hello{.umask = umask};
  for (const auto& [key, value] : environment) {
    if (is_utf8(value)) {
      hello.env[key] = value;
    } else {
      hello.envBase64[key] = to_base64(value);
    }
  }
  return hello;
}

Environment Hello::environment() const {
  Environment all = env;
  for (const auto& [key, value] : envBase64) all[key] = from_base64(value);
  return all;
}

}  // namespace tenon::method
