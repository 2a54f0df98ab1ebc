#include "daemon/models/local_table.hpp"

#include <array>

#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::models {
namespace {

constexpr std::string_view prefix = "local/";

constexpr std::array<LocalOffer, 3> offers{{
    {"qwen3-4b", "Qwen/Qwen3-4B-GGUF", "Qwen3-4B-Q4_K_M.gguf", 2'500'000'000, "Apache-2.0"},
    {"qwen3-1.7b", "Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf", 1'830'000'000, "Apache-2.0"},
    {"qwen3-8b", "Qwen/Qwen3-8B-GGUF", "Qwen3-8B-Q4_K_M.gguf", 5'030'000'000, "Apache-2.0"},
}};

fs::path llama_folder(const Home& home) { return home.data / "llama"; }

bool can_run(const fs::path& program) { return ::access(program.c_str(), X_OK) == 0 && fs::is_regular_file(program); }

}  // namespace

bool LocalOffer::is_downloaded(const Home& home) const {
  std::error_code ignored;
  return fs::is_regular_file(path(home), ignored);
}

std::span<const LocalOffer> local_offers() { return offers; }

bool is_local(std::string_view name, const config::Config& config) {
  name = trim(name);
  if (name != "local" && !name.starts_with(prefix)) return false;
  const auto own = config.providers.find("local");
  return own == config.providers.end() || !own->second.url;
}

const LocalOffer* offer_named(std::string_view name) {
  name = trim(name);
  if (name == "local") return offers.data();
  if (lowercase(name).ends_with(".gguf")) return nullptr;
  std::string names;
  for (const LocalOffer& offer : offers) {
    if (offer.name() == name) return &offer;
    names += offer.name() + ", ";
  }
  throw BadInput(fmt::format("There is no model \"{}\". Use {}or local/PATH.gguf.", summary(name, 80), names));
}

std::string full_local_name(std::string_view name) {
  const LocalOffer* offer = offer_named(name);
  return offer != nullptr ? offer->name() : std::string(trim(name));
}

std::optional<fs::path> find_llama_server(const Home& home, const config::Config& config,
                                          const Environment& environment) {
  tools::Runner runner({});
  runner.configure(environment, 0);
  if (config.local && config.local->program) {
    const std::string& given = *config.local->program;
    std::optional<fs::path> program = with_home(given, environment);
    if (!program->has_parent_path()) program = runner.find_program(given);
    if (program && program->is_absolute() && can_run(*program)) return program;
    throw Error(fmt::format("local.program in config.json is \"{}\", which cannot be run: give its full path.", given));
  }
  if (auto program = runner.find_program("llama-server")) return program;
  const fs::path own = llama_folder(home) / "bin/llama-server";
  return can_run(own) ? std::optional(own) : std::nullopt;
}

std::string describe_llama_server(const Home& home, const config::Config& config, const Environment& environment) {
  const auto program = find_llama_server(home, config, environment);
  return program ? program->string() : "no llama-server on PATH or in " + llama_folder(home).string();
}

fs::path with_home(std::string_view path, const Environment& environment) {
  return path.starts_with("~/") ? variable(environment, "HOME").append(path.substr(1)) : std::string(path);
}

std::string readable_size(std::uint64_t bytes) {
  const double megabytes = static_cast<double>(bytes) / 1e6;
  return megabytes < 1000 ? fmt::format("{:.0f} MB", megabytes) : fmt::format("{:.1f} GB", megabytes / 1000);
}

}  // namespace tenon::models
