// What catalogues and servers say of models. Those that cannot chat, such as embedding models, are left out.
#pragma once

#include "providers/facts.hpp"
#include "providers/format.hpp"

namespace tenon::providers {

// From models.dev's api.json, by tenon's names for the providers. Throws Error if it holds none of their models.
std::map<std::string, std::vector<Listed>> read_catalogue(std::string_view text);

// For a request about models, with the key.
Headers listing_headers(const Model& account);

struct ListPage {
  std::vector<Listed> models;
  std::string next;  // The query that gets the next page, or empty.
};

// From GET /models in any format, LM Studio's /api/v0/models, or Ollama's /api/tags and /api/ps.
// Nothing if it is no such list.
std::optional<ListPage> read_list(Peek page);

// From Ollama's /api/show. Nothing if the model cannot chat.
std::optional<Facts> read_ollama_model(Peek shown);

// Adds what llama.cpp's /props says.
void read_llama_props(Peek props, Facts& facts);

// Whether this answer to a request for its list can only have come from that provider's kind of server.
bool is_answer_of(std::string_view provider, const Headers& headers, Peek page);

// Ollama takes a name without a tag for "latest".
bool same_id(std::string_view listed, std::string_view asked);

}  // namespace tenon::providers
