// The commands other than `run`. Each returns its exit status.
#pragma once

#include <functional>

#include "clients/cli/client.hpp"

namespace tenon::cli {

// Newest first, while `visit` returns true.
void for_each_session(Client& client, const std::optional<std::string>& cwd,
                      const std::function<bool(const method::SessionInfo&)>& visit);

int list_sessions(const Home& home, bool as_json);
int list_jobs(const Home& home, bool as_json);
int stop_job(const Home& home, const method::StopJob& job);

int start_daemon(const Home& home);
int stop_daemon(const Home& home);
int daemon_status(const Home& home, bool as_json);

int relay_acp(const Home& home);
int doctor(const Home& home);

}  // namespace tenon::cli
