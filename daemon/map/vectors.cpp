#include "daemon/map/vectors.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/map/languages.hpp"

namespace tenon::map {
namespace {

constexpr std::size_t max_dimensions = 16'384;

struct KnownPrefixes {
  std::string_view in_name;
  std::string_view query;
  std::string_view text;
};

constexpr KnownPrefixes known_prefixes[] = {
    {"nomic-embed-text", "search_query: ", "search_document: "},
    {"embeddinggemma", "task: code retrieval | query: ", "title: none | text: "},
    {"mxbai-embed", "Represent this sentence for searching relevant passages: ", ""},
    {"qwen3-embedding", "Instruct: Given a question about a project, retrieve the code that answers it\nQuery: ", ""},
    {"e5-", "query: ", "passage: "},
};

Vector quantised(const json::array& numbers) {
  double most = 0;
  for (const json::value& number : numbers) {
    if (!number.is_number() || !std::isfinite(Peek(number).number())) return {};
    most = std::max(most, std::abs(Peek(number).number()));
  }
  Vector vector;
  for (const json::value& number : numbers) {
    vector += static_cast<char>(most > 0 ? std::lround(Peek(number).number() / most * 127) : 0);
  }
  return vector;
}

}  // namespace

float likeness(std::string_view one, std::string_view other) {
  if (one.size() != other.size() || one.size() > max_dimensions) return 0;
  const auto product = [](std::string_view a, std::string_view b) {
    int sum = 0;
    for (std::size_t n = 0; n < a.size(); ++n) sum += static_cast<std::int8_t>(a[n]) * static_cast<std::int8_t>(b[n]);
    return static_cast<float>(sum);
  };
  const float lengths = std::sqrt(product(one, one) * product(other, other));
  return lengths > 0 ? product(one, other) / lengths : 0;
}

std::vector<Vector> vectors_in(std::string_view answer, std::size_t count) {
  const json::value parsed = parse_json(answer);
  const Peek top(parsed);
  const json::array& items = top[top["embeddings"] ? "embeddings" : "data"].items();
  if (items.size() != count) throw Error(fmt::format("it has {} embeddings for {} texts", items.size(), count));
  std::vector<Vector> vectors(count);
  for (std::size_t n = 0; n < count; ++n) {
    const Peek item(items[n]);
    const std::size_t place = item["index"] ? static_cast<std::size_t>(item["index"].integer()) : n;
    if (place < count) vectors[place] = quantised((item["embedding"] ? item["embedding"] : item).items());
  }
  for (const Vector& vector : vectors) {
    if (vector.empty() || vector.size() != vectors[0].size() || vector.size() > max_dimensions) {
      throw Error(fmt::format("its embeddings are not lists of up to {} numbers, all of one length", max_dimensions));
    }
  }
  return vectors;
}

Prefixes prefixes_of(const config::Embeddings& settings) {
  const std::string name = lowercase(tools::file_name_of(settings.model.value_or("")));
  const auto* found =
      std::ranges::find_if(known_prefixes, [&](const KnownPrefixes& each) { return name.find(each.in_name) != npos; });
  const KnownPrefixes known = found == std::end(known_prefixes) ? KnownPrefixes{} : *found;
  return {settings.query_prefix.value_or(std::string(known.query)),
          settings.text_prefix.value_or(std::string(known.text))};
}

}  // namespace tenon::map
