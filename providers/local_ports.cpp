#include "providers/local_ports.hpp"

#include <algorithm>
#include <charconv>
#include <ranges>

#include <fmt/format.h>

#include "protocol/types/text.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view ports_variable = "TENON_LOCAL_PORTS";

bool is_port(std::string_view text) {
  std::uint16_t port = 0;
  return std::from_chars(text.begin(), text.end(), port).ptr == text.end() && port != 0;
}

// The variable is a list such as "ollama=11500,9", where a bare port stands for all the others.
std::string port_of(const Vendor& vendor, const Environment& environment) {
  const std::string_view usual = vendor.url.substr(vendor.url.rfind(':') + 1);
  std::string_view port = usual.substr(0, usual.find('/'));
  const std::string list = variable(environment, ports_variable);
  if (trim(list) == "off") return std::string(port);
  bool named = false;
  for (const auto part : std::views::split(list, ',')) {
    const std::string_view entry = trim(std::string_view(part.begin(), part.end()));
    if (entry.empty()) continue;
    const std::size_t equals = entry.find('=');
    const bool bare = equals == std::string_view::npos;
    const std::string_view name = trim(entry.substr(0, equals));
    const std::string_view number = trim(entry.substr(equals + 1));
    if (!is_port(number) || (!bare && std::ranges::count(vendors(), name, &Vendor::name) == 0)) {
      throw BadInput(fmt::format("{} must be \"off\" or a list such as ollama=11500,llama.cpp=8081.", ports_variable));
    }
    if (name == vendor.name || (bare && !named)) port = number;
    named = named || name == vendor.name;
  }
  return std::string(port);
}

}  // namespace

bool is_looked_for(const Vendor& vendor, const Environment& environment) {
  return vendor.looked_for && trim(variable(environment, ports_variable)) != "off";
}

std::string local_url(const Vendor& vendor, const Environment& environment) {
  return fmt::format("{}:{}/v1", vendor.url.substr(0, vendor.url.rfind(':')), port_of(vendor, environment));
}

std::string ollama_host_url(const Vendor& ollama, const Environment& environment) {
  std::string url(trim(variable(environment, "OLLAMA_HOST")));
  if (url.empty()) return url;
  url.erase(url.find_last_not_of('/') + 1);
  if (url.find("://") == std::string::npos) {
    const std::size_t end = std::min(url.find('/'), url.size());
    const std::size_t last = url.find_last_of(":]", end);
    if (last == std::string::npos || url[last] == ']') url.insert(end, ":" + port_of(ollama, environment));
    url.insert(0, url.starts_with(':') ? "http://127.0.0.1" : "http://");
  }
  // The same variable tells the server to listen everywhere.
  for (const std::string_view everywhere : {"//0.0.0.0", "//[::]"}) {
    const std::size_t at = url.find(everywhere);
    if (at != std::string::npos) url.replace(at, everywhere.size(), "//127.0.0.1");
  }
  return url.ends_with("/v1") ? url : url + "/v1";
}

}  // namespace tenon::providers
