#pragma once

#include "protocol/net/http.hpp"
#include "protocol/types/fd.hpp"

namespace tenon::models {

// The total is zero while it is unknown.
using OnBytes = std::function<void(std::uint64_t done, std::uint64_t total)>;

// Fetches a GGUF file from a Hugging Face hub. It grows as FILE.part, from which a later call goes on, and gets its
// name once it has passed the checks. One call at a time for each file. Throws Error or Cancelled.
net::Task<> download_gguf(net::HttpClient& http, std::string url, fs::path file, const Environment& environment,
                          OnBytes on_bytes, std::stop_token stop);

}  // namespace tenon::models
