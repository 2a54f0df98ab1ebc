// `tenon models` and its commands. Each returns its exit status.
#pragma once

#include "protocol/types/home.hpp"
#include "protocol/types/model_methods.hpp"

namespace tenon::cli {

int list_models(const Home& home, const method::ListModels& request, bool as_json);
int refresh_models(const Home& home);
int check_models(const Home& home, const method::CheckModels& request, bool as_json);
int pull_model(const Home& home, const std::string& name);
int remove_model(const Home& home, const std::string& name);

}  // namespace tenon::cli
