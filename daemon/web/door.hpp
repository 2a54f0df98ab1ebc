// Who may come in through the web listener, and what they are given.
#pragma once

#include <vector>

#include "protocol/net/http_server.hpp"

namespace tenon::web {

bool is_same_secret(std::string_view given, std::string_view secret);  // Its time tells nothing of where they differ.

// `why` is one of a few fixed texts, each of which is logged only now and then.
void log_refusal(std::string_view why);

// Why a visit is not one for this machine, nor for one of `hosts`; or nothing.
std::optional<std::string_view> foreignness(const net::Visit& visit, const std::vector<std::string>& hosts);

// Why a visit to the pages is turned away, or nothing.
std::optional<std::string_view> objection(const net::Visit& visit, std::string_view token);

// What a target asks for below the token, such as "index.html" or "rpc".
std::string_view resource_of(std::string_view target);

// A file of the built pages. It blocks.
net::Served page_file(const fs::path& folder, std::string_view resource);

net::Served plain_answer(unsigned status, std::string_view text);

}  // namespace tenon::web
