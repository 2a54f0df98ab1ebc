#pragma once

#include "daemon/policy/shell/script.hpp"

namespace tenon::policy {

// The allow rule to offer for a part: for its kind of command where that is safe to generalise, else for itself alone.
// Empty if no rule would say just that.
std::string suggested_rule(const Part& part);

// The part as rules see it: its words, after those of its variables that matter.
std::string rule_text(const Part& part);

}  // namespace tenon::policy
