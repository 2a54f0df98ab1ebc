// The files that a session keeps before the model. They are a setting in its log.
#pragma once

#include "daemon/session/session.hpp"

namespace tenon::context {

std::vector<std::string> pins_of(const session::State& state);

// Both throw BadInput. `home` is what "~" stands for.
void pin(session::Session& session, std::string_view path, const fs::path& home);
void unpin(session::Session& session, const std::optional<std::string>& path,
           const fs::path& home);  // Without one, all.

}  // namespace tenon::context
