// Embeddings: how they are asked for, read and compared. No I/O.
#pragma once

#include <span>
#include <vector>

#include "daemon/config/config.hpp"

namespace tenon::map {

// A direction, with a signed byte for each dimension: a quarter of the size, and as good for ranking.
using Vector = std::string;

// The cosine. Zero if their lengths differ.
float likeness(std::string_view one, std::string_view other);

// From an answer of OpenAI's or of Ollama's kind, in the order of the inputs. Throws Error unless it has so many.
std::vector<Vector> vectors_in(std::string_view answer, std::size_t count);

// What a model was trained to see before its inputs.
struct Prefixes {
  std::string query;
  std::string text;
};
Prefixes prefixes_of(const config::Embeddings& settings);

}  // namespace tenon::map
