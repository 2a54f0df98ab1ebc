#include "providers/text_calls.hpp"

#include <algorithm>
#include <array>

#include "protocol/types/text.hpp"
#include "providers/formats/decoding.hpp"

namespace tenon::providers {
namespace {

constexpr std::string_view space = " \t\r\n";

struct Wrapper {
  std::string_view opening, closing;
};

constexpr auto wrappers = std::to_array<Wrapper>({{"<tool_call>", "</tool_call>"},
                                                  {"<tool_calls>", "</tool_calls>"},
                                                  {"<function_calls>", "</function_calls>"},
                                                  {"<minimax:tool_call>", "</minimax:tool_call>"},
                                                  {"[TOOL_CALLS]", ""}});
constexpr auto fences = std::to_array<Wrapper>({{"```json", "```"}, {"```", "```"}});

bool mentions(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.find(phrase) != npos; });
}

std::string last_line(std::string_view prose) {
  prose = trim(prose);
  return lowercase(prose.substr(prose.rfind('\n') + 1));
}

bool introduces_example(std::string_view prose) {
  const std::string line = last_line(prose);
  return (line.ends_with(':') || line.ends_with(',')) &&
         mentions(line, {"for example", "an example", "example:", "e.g.", "for instance", "such as", "like this",
                         "like:", "says:", "syntax:", "format:", "would "});
}

bool announces_action(std::string_view prose) {
  const std::string line = last_line(prose);
  return mentions(line, {"let me ", "let's ", "i'll ", "i’ll ", "i will ", "i need to ", "i'm going to "}) &&
         !mentions(line, {"show", "explain", "illustrat", "demonstrat", "quot", "repeat", "example ", " not ", "never",
                          "n't ", " if ", "a call", "tool call"}) &&
         !line.starts_with("if ");
}

// Reads the calls that start at the start of a text.
class Reader {
 public:
  Reader(std::string_view text, bool at_limit) : rest(text), at_limit_(at_limit) {}

  // One of these wrappers, with the calls in it.
  bool wrapped(std::span<const Wrapper> kinds, bool json_only) {
    const std::string_view before = rest;
    const auto wrapper = std::ranges::find_if(kinds, [&](const Wrapper& each) { return take(each.opening); });
    if (wrapper == kinds.end()) return false;
    const std::size_t count = calls.size();
    if (wrapper->closing.empty()) name_and_arguments();
    while (json_calls() || (!json_only && element())) check_room(calls.size());
    if (calls.size() == count) {
      rest = before;
      return false;
    }
    const bool ends_in_tag = !trim(rest).empty() && wrapper->closing.starts_with(trim(rest));
    if (!take(wrapper->closing) && (ends_in_tag || (at_limit_ && trim(rest).empty()))) {
      calls.back() = broken(calls.back().name);
      rest.remove_prefix(rest.size());
    }
    return true;
  }

  // <function=NAME> with <parameter=KEY>, or <invoke name="NAME"> with <parameter name="KEY">.
  bool element() {
    const char* start = trim(rest).data();
    const bool invoke = take("<invoke name=");
    if (!invoke && !take("<function=")) return false;
    const std::string name = attribute();
    const std::string_view closing = invoke ? "</invoke>" : "</function>";
    json::object arguments;
    while (take("<parameter name=") || take("<parameter=")) {
      const std::string key = attribute();
      arguments[key] = value(closing, !invoke);
    }
    const bool whole = take(closing);
    if (!whole) rest.remove_prefix(rest.size());
    calls.push_back(whole ? ToolCall{.name = name, .arguments = serialize(arguments)} : broken(name));
    sources.emplace_back(start, rest.data());
    return true;
  }

  // An object with a name and arguments, or a list of those.
  bool json_calls() {
    const std::string_view before = rest;
    const bool list = take("[");
    if (!json_call()) {
      rest = before;
      return false;
    }
    while (list && take(",") && json_call()) check_room(calls.size());
    if (list) take("]");
    return true;
  }

  std::string_view rest;
  std::vector<ToolCall> calls;
  std::vector<std::string_view> sources;

 private:
  bool take(std::string_view word) {
    const std::string_view next = rest.substr(std::min(rest.find_first_not_of(space), rest.size()));
    if (!next.starts_with(word)) return false;
    rest = next.substr(word.size());
    return true;
  }

  // What stands before `end`, or all that is left.
  std::string_view until(char end) {
    const std::string_view found = rest.substr(0, rest.find(end));
    rest.remove_prefix(std::min(found.size() + 1, rest.size()));
    return found;
  }

  std::string attribute() {
    std::string text(trim(until('>')));
    std::erase_if(text, [](char c) { return c == '"' || c == '\''; });
    return text;
  }

  // A value may itself hold tags, so it ends only where the call goes on and no call within it is open.
  std::string_view value(std::string_view closing, bool on_own_lines) {
    const std::string_view text = rest;
    int depth = 0;
    for (until('<'); !rest.empty(); until('<')) {
      if (rest.starts_with("function=") || rest.starts_with("invoke name=")) ++depth;
      if (depth > 0 && (rest.starts_with("/function>") || rest.starts_with("/invoke>"))) --depth;
      std::string_view found = text.substr(0, text.size() - rest.size() - 1);
      if (depth > 0 || !rest.starts_with("/parameter>")) continue;
      take("/parameter>");
      if (const auto next = trim(rest); !next.starts_with("<parameter") && !next.starts_with(closing)) continue;
      if (on_own_lines && found.starts_with('\n')) found.remove_prefix(1);
      if (on_own_lines && found.ends_with('\n')) found.remove_suffix(1);
      return found;
    }
    return {};
  }

  // Up to the brace that closes the first one, or all that is left. Past JSON's depth there is no call to look for.
  std::string_view braces() {
    take("");
    std::size_t end = 0;
    bool quoted = false;
    for (std::size_t depth = 0; end < rest.size() && depth <= max_json_depth;) {
      const char c = rest[end++];
      if (quoted && c == '\\') ++end;
      if (c == '"') quoted = !quoted;
      if (!quoted && c == '{') ++depth;
      if (!quoted && c == '}' && depth > 0 && --depth == 0) break;
    }
    const std::string_view found = rest.substr(0, end);
    rest.remove_prefix(found.size());
    return found;
  }

  bool json_call() {
    if (!trim(rest).starts_with('{')) return false;
    const std::string_view before = rest, source = braces();
    std::optional<ToolCall> call;
    try {
      call = call_in(parse_json(source));
    } catch (const BadInput&) {
      Reader start(source, false);
      if (start.take("{") && start.take("\"name\"") && start.take(":") && start.take("\"")) {
        call = broken(std::string(start.until('"')));
      }
    }
    if (!call) {
      rest = before;
      return false;
    }
    calls.push_back(std::move(*call));
    sources.push_back(source);
    return true;
  }

  // A tool's definition also has a name and parameters, and is told apart by its other keys.
  std::optional<ToolCall> call_in(const json::value& parsed) const {
    const Peek object(parsed);
    const Peek arguments = object["arguments"] ? object["arguments"] : object["parameters"];
    const std::size_t keys = 2 + (object["id"] ? 1 : 0) + (object["type"] ? 1 : 0);
    if (object["name"].text().empty() || !arguments || object.members().size() != keys) return std::nullopt;
    return checked(std::string(object["name"].text()), argument_text(arguments));
  }

  // Mistral's NAME[ARGS]{...}.
  void name_and_arguments() {
    const std::string_view start = trim(rest);
    const std::string_view name = start.substr(0, start.find_first_of("[{ \n"));
    if (name.empty()) return;
    take(name);
    take("[ARGS]");
    calls.push_back(checked(std::string(name), std::string(braces())));
    sources.emplace_back(start.data(), rest.data());
  }

  ToolCall checked(std::string name, std::string arguments) const {
    if (!is_json_object(arguments)) return broken(std::move(name));
    return {.name = std::move(name), .arguments = std::move(arguments)};
  }

  ToolCall broken(std::string name) const {
    constexpr std::string_view malformed =
        "This call was cut short or is malformed, so it was not run. Make it again, complete and well formed.";
    return {.name = std::move(name), .arguments = "{}", .problem = std::string(at_limit_ ? cut_short : malformed)};
  }

  bool at_limit_;
};

}  // namespace

TextCalls find_text_calls(const AssistantMessage& reply, std::span<const ToolSpec> tools, ToolMode mode) {
  if (reply.stop == Stop::refusal || !reply.calls.empty()) return {};
  const bool told = mode != ToolMode::native;
  const auto is_known = [&](const ToolCall& call) { return std::ranges::count(tools, call.name, &ToolSpec::name) > 0; };
  TextCalls found;
  std::string_view fence;
  for (std::string_view rest = reply.text; !rest.empty();) {
    const std::string_view line = rest.substr(0, std::min(rest.find('\n'), rest.size()) + 1), start = trim(line);
    const bool indented = line.starts_with("    ") || line.starts_with('\t');
    if (fence.empty() && !indented && start.find_first_of("<[{`") == 0) {
      if (told && !found.calls.empty() && mentions(start.substr(0, 14), {"<tool_result", "<tool_response"})) {
        found.invented_results = true;
        break;
      }
      Reader reader(rest, reply.stop == Stop::length);
      const bool tagged = reader.wrapped(wrappers, false) || reader.element();
      const bool plain = !tagged && (reader.wrapped(fences, true) || reader.json_calls());
      if (tagged || plain) {
        const bool alone = trim(found.prose).empty(), known = std::ranges::all_of(reader.calls, is_known);
        const bool meant = told && tagged ? !introduces_example(found.prose)
                                          : known && (alone || ((told || tagged) && announces_action(found.prose) &&
                                                                !introduces_example(found.prose)));
        // Only a model that was told the tags may go on talking after a call.
        const std::string_view next = trim(reader.rest);
        const bool ends = next.empty() || opens_call(next, true) == Opens::yes || next.starts_with("</tool_call>");
        if (meant && (ends || (told && tagged))) {
          check_room(found.calls.size());
          found.calls.insert(found.calls.end(), reader.calls.begin(), reader.calls.end());
          found.sources.insert(found.sources.end(), reader.sources.begin(), reader.sources.end());
          rest = next.substr(next.starts_with("</tool_call>") ? 12 : 0);  // Qwen tends to leave out the opening tag.
          continue;
        }
        if (!told) return {};
        found.prose += rest.substr(0, rest.size() - reader.rest.size());
        rest = reader.rest;
        continue;
      }
    }
    if (!told && !found.calls.empty() && !start.empty()) return {};
    if (!fence.empty()) {
      if (start.starts_with(fence)) fence = {};
    } else if (start.starts_with("```") || start.starts_with("~~~")) {
      fence = start.substr(0, start.find_first_not_of(start[0]));
    }
    found.prose += line;
    rest.remove_prefix(line.size());
  }
  found.prose.resize(found.prose.find_last_not_of(space) + 1);
  return found;
}

Opens opens_call(std::string_view start, bool first_line) {
  constexpr std::size_t longest = 64;
  std::string bare(start.substr(0, longest));
  std::erase_if(bare, [](char c) { return space.find(c) != npos; });
  Opens best = Opens::no;
  const auto compare = [&](std::string_view opening) {
    if (bare.starts_with(opening)) best = Opens::yes;
    if (opening.starts_with(bare) && start.size() < longest) best = std::max(best, Opens::maybe);
  };
  for (const Wrapper& wrapper : wrappers) compare(wrapper.opening);
  for (const char* opening : {"<function=", "<invokename="}) compare(opening);
  if (first_line) {
    for (const char* opening : {R"({"name")", R"([{"name")", R"(```{"name")", R"(```json{"name")"}) compare(opening);
  }
  return best;
}

}  // namespace tenon::providers
