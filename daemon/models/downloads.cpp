#include "daemon/models/downloads.hpp"

#include <fmt/format.h>

#include "daemon/models/inquiry.hpp"
#include "protocol/types/text.hpp"

namespace tenon::models {
namespace {

using namespace std::chrono_literals;
using net::Task;

// Reads the lines of JSON with which Ollama reports on a download.
class PullReader {
 public:
  explicit PullReader(const OnProgress& on_progress) : on_progress_(on_progress) {}

  void feed(std::string_view bytes) {
    rest_ += bytes;
    for (std::size_t end = 0; (end = rest_.find('\n')) != std::string::npos; rest_.erase(0, end + 1)) {
      if (const std::string_view line = trim(std::string_view(rest_).substr(0, end)); !line.empty()) read(line);
    }
  }

  bool succeeded() const { return succeeded_; }

 private:
  void read(std::string_view line) {
    if (!line.starts_with('{')) throw Error("the answer is not Ollama's, so check the address");
    const json::value value = parse_json(line);
    const Peek step(value);
    if (step["error"]) throw Error(summary(step["error"].text(), 400));
    succeeded_ = step["status"].text() == "success";
    if (!succeeded_)
      on_progress_({summary(step["status"].text(), 60), step["completed"].integer(), step["total"].integer()});
  }

  const OnProgress& on_progress_;
  std::string rest_;
  bool succeeded_ = false;
};

Task<> pull_from_ollama(net::HttpClient& http, providers::Model model, const Caller& caller, OnProgress on_progress) {
  const std::string body = serialize(json::object{{"model", model.id}, {"stream", true}});
  PullReader reader(on_progress);
  try {
    co_await Inquiry(http, model, caller, 7 * 24h)
        .send({.method = "POST",
               .url = "/api/pull",
               .body = {body},
               .patience = model.idle_timeout,
               .on_body = [&](std::string_view bytes) { reader.feed(bytes); }});
    reader.feed("\n");
    if (!reader.succeeded()) throw Error("the download ended early");
  } catch (const providers::ProviderError& error) {
    throw Error(providers::explain(error, model));
  } catch (const Cancelled&) {
    throw;
  } catch (const Error& error) {
    throw Error(fmt::format("cannot pull {} ({}): check the name at ollama.com/library, or try again.", model.name(),
                            error.what()));
  }
}

Task<> remove_from_ollama(net::HttpClient& http, providers::Model model, const Caller& caller) {
  const std::string body = serialize(json::object{{"model", model.id}});
  try {
    co_await Inquiry(http, model, caller, 30s).send({.method = "DELETE", .url = "/api/delete", .body = {body}});
  } catch (const providers::ProviderError& error) {
    if (error.status != 404) throw Error(providers::explain(error, model));
    throw NotFound(fmt::format("there is no model {}; `tenon models ollama` lists them", model.name()));
  }
}

[[noreturn]] void refuse(std::string_view name) {
  throw BadInput(fmt::format("\"{}\" is no model that tenon downloads: write local, local/NAME or ollama/NAME.",
                             summary(name, 80)));
}

}  // namespace

Task<> pull_model(Models& models, net::HttpClient& http, std::string name, const Caller& caller,
                  OnProgress on_progress) {
  if (is_local(name, caller.config)) {
    co_return co_await models.local().pull(name, caller, [&](std::uint64_t done, std::uint64_t total) {
      on_progress({"downloading", static_cast<std::int64_t>(done), static_cast<std::int64_t>(total)});
    });
  }
  if (name.starts_with("ollama/")) {
    co_return co_await pull_from_ollama(http, co_await models.reach(name, caller), caller, std::move(on_progress));
  }
  refuse(name);
}

Task<> remove_model(Models& models, net::HttpClient& http, std::string name, const Caller& caller) {
  if (is_local(name, caller.config)) co_return co_await models.local().remove(name);
  if (name.starts_with("ollama/"))
    co_return co_await remove_from_ollama(http, co_await models.reach(name, caller), caller);
  refuse(name);
}

}  // namespace tenon::models
