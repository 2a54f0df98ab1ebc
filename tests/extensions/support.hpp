#pragma once

#include "../e2e/e2e.hpp"

namespace tenon::test {

// Makes these calls in every turn, then ends it.
inline Script in_each_turn(Reply reply) {
  return [reply = std::move(reply), calls_next = std::make_shared<bool>(false)](const Request&) {
    return (*calls_next = !*calls_next) ? reply : says("Done.");
  };
}

inline std::string markdown(std::string_view front_matter, std::string_view body) {
  return fmt::format("---\n{}\n---\n{}\n", front_matter, body);
}

inline fs::path in_home(const Sandbox& box, std::string_view path) { return fs::path(box.shell.env.at("HOME")) / path; }

inline std::string last_update(const Client& client, std::string_view kind) {
  const std::vector<Peek> all = client.updates(kind);
  return all.empty() ? "" : serialize(all.back().value());
}

}  // namespace tenon::test
