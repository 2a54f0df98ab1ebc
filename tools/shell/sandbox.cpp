#include "tools/shell/confinement.hpp"

namespace tenon::tools {

std::string why_no_sandbox(Runner& /*runner*/) { return "tenon has no sandbox"; }

}  // namespace tenon::tools
