#pragma once

#include "clients/cli/turn_view.hpp"
#include "protocol/types/home.hpp"

namespace tenon::cli {

struct RunOptions {
  std::string prompt = "-";
  std::map<std::string, std::string> settings;
  std::optional<std::string> resume;
  bool continue_last = false;
  std::vector<std::string> attachments;
  std::optional<std::string> output_schema;  // A file, or the JSON itself.
  Output output = Output::text;
};

// `tenon run`. Returns the exit status, or throws what ended it.
int run(const Home& home, const RunOptions& options);

}  // namespace tenon::cli
