// `tenon auth`. Each returns its exit status.
#pragma once

#include "protocol/types/home.hpp"

namespace tenon::cli {

int list_keys(const Home& home, bool as_json);
int log_in(const Home& home, std::string provider);  // At a terminal, an empty name is asked for.
int log_out(const Home& home, const std::string& provider);

}  // namespace tenon::cli
