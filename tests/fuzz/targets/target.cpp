#include "tests/fuzz/targets/target.hpp"

#include <random>

#include <boost/json/parse.hpp>
#include <fmt/format.h>

namespace tenon::fuzz {
namespace {

std::vector<std::string> cut_up(std::string_view rest, bool between_characters) {
  std::minstd_rand random(std::hash<std::string_view>()(rest));
  std::vector<std::string> all;
  for (; !rest.empty(); rest.remove_prefix(all.back().size())) {
    const std::size_t size = 1 + random() % 12;
    const std::string_view whole = between_characters ? head(rest, size) : rest.substr(0, size);
    all.emplace_back(whole.empty() ? head(rest, 4) : whole);
  }
  return all;
}

}  // namespace

const Targets& all_targets() {
  static const Targets all = [] {
    Targets joined;
    for (const auto some :
         {protocol_targets, stream_targets, provider_targets, editing_targets, document_targets, tool_targets,
          map_targets, code_targets, mcp_targets, extension_targets, policy_targets, settings_targets, hook_targets,
          session_targets, automation_targets, gateway_targets, browser_targets, terminal_targets, web_targets}) {
      std::ranges::move(some(), std::back_inserter(joined));
    }
    return joined;
  }();
  return all;
}

void require(bool holds, std::string_view property, std::source_location where) {
  if (!holds) throw std::logic_error(fmt::format("{}:{}: untrue: {}", where.file_name(), where.line(), property));
}

std::vector<std::string> pieces(std::string_view bytes) { return cut_up(bytes, false); }
std::vector<std::string> text_pieces(std::string_view text) { return cut_up(text, true); }

bool is_json(std::string_view text) {
  json::parse_options options;
  options.max_depth = 2 * max_json_depth;
  boost::system::error_code error;
  json::parse(text, error, {}, options);
  return !error;
}

bool is_inert(std::string_view text) {
  unsigned char last = 0;
  for (const unsigned char byte : text) {
    if ((byte < ' ' && byte != '\n' && byte != '\t') || byte == 0x7F || (last == 0xC2 && byte < 0xA0)) return false;
    last = byte;
  }
  return is_utf8(text);
}

}  // namespace tenon::fuzz
