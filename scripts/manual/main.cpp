// manual_writer --write|--check FILE...: writes what the files of these names should hold, or fails unless they do.
#include <fstream>
#include <map>
#include <span>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/home.hpp"
#include "scripts/manual/manual.hpp"

int main(int argc, char** argv) try {
  using namespace tenon;
  using namespace tenon::manual;
  const std::map<std::string, std::string (*)()> writers{
      {"tenon.bash", bash_completion}, {"_tenon", zsh_completion},
      {"tenon.fish", fish_completion}, {"tenon.1", man_page},
      {"protocol.ts", typescript},     {"protocol.md", protocol_page},
      {"commands.md", commands_page},  {"settings.md", settings_page},
      {"tools.md", tools_page},        {"slash-commands.md", slash_commands_page},
  };
  if (argc < 3) throw Error("give --write or --check, and files");
  int status = 0;
  for (const fs::path file : std::span(argv, argc).subspan(2)) {
    const std::string text = writers.at(file.filename())();
    if (std::string_view(argv[1]) == "--write") {
      if (!(std::ofstream(file) << text << std::flush)) throw Error("cannot write " + file.string());
    } else if (read_file(file, std::size_t{16} << 20) != text) {
      fmt::print(stderr, "{} is stale. Build the target `references`.\n", file.string());
      status = 1;
    }
  }
  return status;
} catch (const std::exception& error) {
  fmt::print(stderr, "manual_writer: {}\n", error.what());
  return 1;
}
