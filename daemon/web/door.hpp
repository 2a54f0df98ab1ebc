// Who may come in through the web listener, and what they are given.
#pragma once

#include "protocol/net/http_server.hpp"

namespace tenon::web {

// Why a visit is turned away, or nothing.
std::optional<std::string_view> objection(const net::Visit& visit, std::string_view token);

// What a target asks for below the token, such as "index.html" or "rpc".
std::string_view resource_of(std::string_view target);

// A file of the built pages. It blocks.
net::Served page_file(const fs::path& folder, std::string_view resource);

net::Served plain_answer(unsigned status, std::string_view text);

}  // namespace tenon::web
