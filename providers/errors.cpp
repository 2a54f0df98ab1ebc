#include "providers/errors.hpp"

#include <algorithm>
#include <charconv>
#include <ctime>
#include <initializer_list>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::providers {
namespace {

using std::chrono::milliseconds;

bool says_any(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view each) { return text.find(each) != std::string_view::npos; });
}

std::string_view header(const Headers& headers, std::string_view name) {
  const auto found = std::ranges::find(headers, name, &Headers::value_type::first);
  return found == headers.end() ? "" : trim(found->second);
}

// An error's body, whichever vendor's shape it has.
struct Report {
  std::string message;
  std::string codes = " ";  // Lowercase, each between spaces.
  std::int64_t status = 0;  // Given by some errors inside a stream.
  std::string retry_delay;
};

std::string message_in(Peek root, Peek error) {
  for (const Peek place : {error["message"], error, root["message"], root["detail"], root["detail"][0]["msg"]}) {
    if (!place.text().empty()) return std::string(place.text());
  }
  return serialize(root.value());
}

Report read_report(std::string_view body) {
  json::value parsed;
  try {
    parsed = parse_json(body);
  } catch (const BadInput&) {
    const bool is_page = trim(body).starts_with('<');
    return {.message = is_page ? "the server answered with a web page" : to_utf8(std::string(trim(body)))};
  }
  const Peek root = parsed.is_array() ? Peek(parsed)[0] : Peek(parsed);
  const Peek error = root["error"] ? root["error"] : root;

  Report report{.message = message_in(root, error)};
  if (const auto upstream = error["metadata"]["raw"].text(); !upstream.empty()) report.message.append(": ") += upstream;
  const auto add_code = [&](Peek code) {
    report.codes += (code.integer() != 0 ? std::to_string(code.integer()) : lowercase(code.text())) + ' ';
    if (code.integer() >= 400 && code.integer() < 600) report.status = code.integer();
  };
  for (const std::string_view field : {"code", "type", "status", "status_code"}) add_code(error[field]);
  add_code(error["details"]["error_code"]);
  for (const json::value& item : error["details"].items()) {
    add_code(Peek(item)["reason"]);
    if (const Peek delay = Peek(item)["retryDelay"]) report.retry_delay = delay.text();
  }
  return report;
}

// An error inside a stream has no status of its own, and is worth a retry unless it says otherwise.
std::int64_t implied_status(const Report& report) {
  if (report.status != 0) return report.status;
  if (says_any(report.codes, {"rate_limit"})) return 429;
  if (says_any(report.codes, {"authentication", "permission"})) return 401;
  if (says_any(report.codes, {"not_found"})) return 404;
  return says_any(report.codes, {"invalid", "policy"}) ? 400 : 500;
}

bool is_overflow(const Report& report, std::string_view text) {
  return says_any(report.codes, {"context_length_exceeded", "request_too_large", "exceed_context_size", " 1261 "}) ||
         says_any(text,
                  {"prompt is too long", "prompt too long", "exceeds the context window", "maximum context length",
                   "reduce the length of the messages", "maximum prompt length is", "exceed context limit",
                   "longer than the model's context length", "range of input length should be",
                   "exceeds the available context size", "greater than the context length", "input is too long"}) ||
         (says_any(text, {"input token count"}) && says_any(text, {"exceeds the maximum"}));
}

// Codes come before prose: a passing limit at one vendor has the words of a spent account at another.
Fault fault_of(std::int64_t status, const Report& report) {
  const std::string text = lowercase(report.message);
  if (status == 402 || says_any(report.codes, {"insufficient_quota", "billing_error", "spend_limit_reached",
                                               "usagelimiterror", " 1308 "})) {
    return Fault::quota;
  }
  if (status == 413) return Fault::overflow;
  if (status == 429 || says_any(report.codes, {"tool_use_failed"}) ||
      says_any(text, {"rate limit", "too many requests", "resourceexhausted"})) {
    return Fault::transient;
  }
  if (is_overflow(report, text) || (status == 400 && text.empty())) return Fault::overflow;
  if (says_any(text, {"image input is not supported"})) return Fault::bad_media;  // llama.cpp gives it status 500.
  if (status == 408 || status == 409 || status >= 500) return Fault::transient;

  if (says_any(text, {"credit balance is too low", "api usage limits"})) return Fault::quota;
  if (says_any(report.codes, {"model_not_found", "deploymentnotfound", "invalid_model"})) return Fault::unknown_model;
  if (status == 401 || status == 403 || says_any(report.codes, {"api_key"}) || says_any(text, {"incorrect api key"})) {
    return Fault::auth;
  }
  if (says_any(report.codes, {"invalid_encrypted_content"}) ||
      says_any(text, {"bound to a different conversation", "required following item", "required 'reasoning' item",
                      "blocks in the latest assistant message cannot be modified"}) ||
      (says_any(text, {"signature"}) && says_any(text, {"thinking", "thought"}))) {
    return Fault::stale_reasoning;
  }
  if ((status == 404 && says_any(text, {"model"})) || says_any(text, {"model not exist", "not a valid model"})) {
    return Fault::unknown_model;
  }
  return says_any(text, {"image", "pdf"}) ? Fault::bad_media : Fault::rejected;
}

constexpr std::chrono::days longest_wait{365};

// The number that `text` starts with, as a wait.
std::optional<milliseconds> wait_of(std::string_view text, double milliseconds_each) {
  double count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc() || !(count >= 0)) return {};
  const std::chrono::duration<double, std::milli> wait(count * milliseconds_each);
  return wait < longest_wait ? duration_cast<milliseconds>(wait) : longest_wait;
}

std::optional<milliseconds> retry_after(const Headers& headers, const Report& report) {
  if (const auto wait = wait_of(header(headers, "retry-after-ms"), 1)) return wait;
  const std::string after(header(headers, "retry-after"));
  if (const auto wait = wait_of(after, 1000)) return wait;
  if (std::tm date{}; ::strptime(after.c_str(), "%a, %d %b %Y %H:%M:%S", &date) != nullptr) {
    return std::clamp<std::chrono::seconds>(std::chrono::seconds(::timegm(&date) - std::time(nullptr)), {},
                                            longest_wait);
  }
  return wait_of(report.retry_delay, 1000);
}

// The provider's message, short enough to stand in a sentence.
std::string quotation(const ProviderError& error, const Model& model) {
  std::string text = printable(error.what());
  const auto hide = [&](std::string_view secret) {
    if (secret.size() < 4) return;  // A placeholder for a local server, which would match parts of words.
    constexpr std::string_view mask = "[key]";
    for (std::size_t at = 0; (at = text.find(secret, at)) != std::string::npos; at += mask.size()) {
      text.replace(at, secret.size(), mask);
    }
  };
  hide(model.key);
  std::ranges::for_each(header_keys(model.headers), hide);
  std::ranges::replace(text, '\n', ' ');
  text = summary(text, 400);
  if (text.ends_with('.')) text.pop_back();
  return error.status >= 300 && !text.starts_with("HTTP") ? fmt::format("HTTP {}: {}", error.status, text) : text;
}

}  // namespace

ProviderError classify(int status, const Headers& headers, std::string_view body) {
  const Report report = read_report(body);
  Fault fault = fault_of(status == 200 ? implied_status(report) : status, report);
  const std::string_view advice = header(headers, "x-should-retry");
  if (advice == "true" && fault != Fault::quota) fault = Fault::transient;
  if (advice == "false" && fault == Fault::transient) fault = Fault::rejected;

  ProviderError error(fault, report.message.empty() ? fmt::format("HTTP {} with no message", status) : report.message);
  error.status = status;
  error.retry_after = retry_after(headers, report);
  return error;
}

std::vector<std::string> header_keys(const std::map<std::string, std::string>& headers) {
  std::vector<std::string> keys;
  for (const auto& [name, value] : headers) {
    const std::string_view words = trim(value);
    if (says_any(lowercase(name), {"auth", "key", "token", "secret"}))
      keys.emplace_back(words.substr(words.rfind(' ') + 1));
  }
  return keys;
}

std::string brief(const ProviderError& error, const Model& model) {
  return fmt::format("{} failed ({})", model.name(), quotation(error, model));
}

std::string explain(const ProviderError& error, const Model& model) {
  const std::string said = quotation(error, model);
  const std::string& who = model.provider;
  switch (error.fault) {
    case Fault::transient:
      if (error.retry_after > std::chrono::minutes(1)) {
        return fmt::format("{} asks for a pause of {} minutes ({}): try again then, or choose another model.", who,
                           std::chrono::ceil<std::chrono::minutes>(*error.retry_after).count(), said);
      }
      return fmt::format("{} could not answer ({}): try again later, or choose another model.", who, said);
    case Fault::unreachable:
      return fmt::format(
          "Cannot reach {} at {} ({}): check the address and the network, and that the server is running.", who,
          model.base_url, said);
    case Fault::auth:
      if (model.key.empty()) {
        return fmt::format("{0} needs a key ({1}): run `tenon auth login {0}`, or set {2}.", who, said,
                           model.key_variable);
      }
      if (error.status == 403) {
        return fmt::format("{} denies access ({}): check what {} may use, or choose another model.", who, said,
                           model.key_variable);
      }
      return fmt::format("{} refused the key ({}): check {}.", who, said, model.key_variable);
    case Fault::quota:
      return fmt::format("The account at {} has no credit left ({}): add some, or choose another model.", who, said);
    case Fault::unknown_model:
      return fmt::format("{} has no model \"{}\" ({}): check the name, or choose another with --model.", who, model.id,
                         said);
    case Fault::overflow:
      return fmt::format(
          "The conversation is too long for {} ({}): shorten the message, or choose a model with a larger window.",
          model.name(), said);
    case Fault::stale_reasoning:
      return fmt::format("{} refused the model's earlier reasoning ({}): switch models, or start a new session.", who,
                         said);
    case Fault::bad_media:
      return fmt::format("{} refused an image or PDF ({}): leave it out, or choose a model that takes it.",
                         model.name(), said);
    case Fault::rejected: break;
  }
  if (error.status == 404 || error.status == 405 || error.status / 100 == 3) {
    return fmt::format(
        "{} does not serve the {} format ({}): check the address, or set providers.{}.format in config.json.",
        model.base_url, model.format->name, said, who);
  }
  return fmt::format("{} refused the request ({}): check this model's settings, or choose another model.", who, said);
}

}  // namespace tenon::providers
