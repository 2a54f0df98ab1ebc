// Where servers on the user's own machine listen.
#pragma once

#include "protocol/types/environment.hpp"
#include "providers/vendor_table.hpp"

namespace tenon::providers {

// Whether tenon looks for this server unasked. TENON_LOCAL_PORTS=off says not to.
bool is_looked_for(const Vendor& vendor, const Environment& environment);

// The vendor's address, at the port that TENON_LOCAL_PORTS gives it, if any. Throws BadInput.
std::string local_url(const Vendor& vendor, const Environment& environment);

// From OLLAMA_HOST, in any of the forms that Ollama takes. Empty if it is not set.
std::string ollama_host_url(const Vendor& ollama, const Environment& environment);

}  // namespace tenon::providers
