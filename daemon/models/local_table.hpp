// What the provider `local` can run, and where its files are.
#pragma once

#include <span>

#include "daemon/config/config.hpp"

namespace tenon::models {

// A model that tenon offers to download.
struct LocalOffer {
  std::string_view id;
  std::string_view repository;  // Its makers' own, on Hugging Face.
  std::string_view file;
  std::uint64_t size;  // Roughly, so that the user is asked before any request is made.
  std::string_view licence;

  std::string name() const { return "local/" + std::string(id); }
  fs::path path(const Home& home) const { return home.data / "models" / file; }
  bool is_downloaded(const Home& home) const;
};

// The first is the default.
std::span<const LocalOffer> local_offers();

// Whether this is "local" or "local/...". A provider of that name with an address in the config is the user's own.
bool is_local(std::string_view name, const config::Config& config);

// The offer that a local name stands for, or null if it names a GGUF file. Throws BadInput.
const LocalOffer* offer_named(std::string_view name);

// "local" becomes the default's name. Throws BadInput.
std::string full_local_name(std::string_view name);

// From the config, PATH or tenon's data folder. Throws Error if the configured one cannot be run.
std::optional<fs::path> find_llama_server(const Home& home, const config::Config& config,
                                          const Environment& environment);

// Its path, or where it was looked for.
std::string describe_llama_server(const Home& home, const config::Config& config, const Environment& environment);

// A path that may start with "~/".
fs::path with_home(std::string_view path, const Environment& environment);

// Such as "2.5 GB".
std::string readable_size(std::uint64_t bytes);

}  // namespace tenon::models
