#pragma once

#include <stop_token>

#include "daemon/map/vectors.hpp"
#include "daemon/session/secrets.hpp"

namespace tenon::models {
class Models;
}

namespace tenon::map {

// The embedding model that the user chose, with one session's account. It owns all that it needs, and may outlive the
// session. Its calls block a worker, and throw Error and Cancelled. It sends none of the account's secrets.
class Embedder {
 public:
  struct Account {
    config::Config config;
    Environment environment;
    fs::path project;
    session::Secrets secrets;
  };

  Embedder(models::Models& models, Account account);

  static bool is_chosen(const config::Config& config);

  struct Probe {
    Vector sample;  // Of a fixed sentence. It differs once another model answers to the same name.
    Vector question;
    std::string address;
  };
  Probe probe(std::string_view question, const std::stop_token& stop) const;

  // It waits out a busy server, and shortens what is refused as too long. A text that is refused even then,
  // by a model that takes others, gets an empty vector.
  std::vector<Vector> embed(std::span<const std::string> texts, const std::stop_token& stop) const;

  std::string name() const { return settings_.model.value_or(""); }
  std::int64_t space() const;  // Vectors can be compared only within one.
  const config::Embeddings& settings() const { return settings_; }

  // False once a file of settings or rules has changed: what was allowed then may be allowed no more.
  bool is_current() const;

 private:
  struct Answer;
  Answer send(std::span<const std::string> inputs, int tries, const std::stop_token& stop) const;
  std::vector<Vector> embed_inputs(std::span<const std::string> inputs, int tries, const std::stop_token& stop,
                                   std::string& address) const;

  models::Models& models_;
  Account account_;
  config::Embeddings settings_;
  Prefixes prefixes_;
};

}  // namespace tenon::map
