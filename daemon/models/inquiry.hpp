#pragma once

#include "daemon/models/caller.hpp"
#include "protocol/net/http.hpp"
#include "providers/errors.hpp"
#include "providers/facts.hpp"

namespace tenon::models {

// Questions to one provider about its models. They throw ProviderError or Cancelled.
class Inquiry {
 public:
  // Of `account`, only the address and the key count. The arguments must outlive this.
  Inquiry(net::HttpClient& http, const providers::Model& account, const Caller& caller, std::chrono::seconds time)
      : http_(http), account_(account), caller_(caller), time_(time) {}

  // Whether the provider's own kind of server is at the address. It is sent no key.
  net::Task<bool> is_there();

  net::Task<std::vector<providers::Listed>> list();

  // Of a model on a local server. Ollama settles a window only when it loads the model, so it is told to.
  net::Task<providers::Facts> facts_of(std::string id);

  // To the server's own API, which is beside /v1. Any answer but a success is thrown.
  net::Task<net::HttpResponse> send(net::HttpRequest request);

 private:
  net::Task<net::HttpResponse> exchange(net::HttpRequest& request, std::chrono::seconds time);
  net::Task<json::value> ask(std::string path, json::object body = {});
  net::Task<std::vector<providers::Listed>> pages(std::string url);
  net::Task<std::vector<providers::Listed>> names();
  net::Task<> add_details(std::vector<providers::Listed>& models);
  net::Task<> add_loaded_windows(std::vector<providers::Listed>& models);
  std::string root() const;
  std::string list_url() const;

  net::HttpClient& http_;
  const providers::Model& account_;
  const Caller& caller_;
  std::chrono::seconds time_;  // For each request.
};

}  // namespace tenon::models
