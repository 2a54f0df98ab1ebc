// Finding the session that the user means.
#pragma once

#include "clients/cli/client.hpp"

namespace tenon::cli {

// Newest first, while `visit` returns true.
void for_each_session(Client& client, const std::optional<std::string>& cwd,
                      const std::function<bool(const method::SessionInfo&)>& visit);

// The one that was named, or else this folder's last. Throws Error if there is none.
std::string session_meant(Client& client, const std::optional<std::string>& named);

// The same, but one that is at work in this folder comes first. Throws BadInput if several are.
std::string session_at_work(Client& client, const std::optional<std::string>& named);

bool is_at_work(const method::SessionInfo& session);

}  // namespace tenon::cli
