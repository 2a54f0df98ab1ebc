#pragma once

#include "providers/model.hpp"

namespace tenon::providers {

// What one source says of a model. What it does not say is absent.
struct Facts {
  std::optional<std::int64_t> context;
  std::optional<std::int64_t> largest_context;  // What a local model could take, were its server so set.
  std::optional<std::int64_t> max_output;
  std::optional<Prices> prices;
  std::optional<bool> images;
  std::optional<bool> pdfs;
  std::optional<bool> reasoning;
  std::optional<bool> tools;
};
BOOST_DESCRIBE_STRUCT(Facts, (), (context, largest_context, max_output, prices, images, pdfs, reasoning, tools))

// Puts what `better` says over `facts`.
void overlay(Facts& facts, const Facts& better);

struct Listed {
  std::string id;
  Facts facts;
};

}  // namespace tenon::providers
