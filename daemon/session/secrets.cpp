#include "daemon/session/secrets.hpp"

#include <algorithm>
#include <cstring>
#include <mutex>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::event {

BOOST_DESCRIBE_STRUCT(CallMade, (), (title, paths, arguments))
BOOST_DESCRIBE_STRUCT(Offer, (), (label))
BOOST_DESCRIBE_STRUCT(Permission, (), (call, details, diffs, offers))
BOOST_DESCRIBE_STRUCT(Inquiry, (), (text, choices))
BOOST_DESCRIBE_STRUCT(Confirmation, (), (title, details))

}  // namespace tenon::event

namespace tenon::session {
namespace {

constexpr std::size_t min_key_size = 16;
constexpr std::string_view placeholder = "[TENON-HIDDEN-KEY]";

std::mutex keys_mutex;

// Base64 is passed over: it is large, and shows no key.
template <class Value, class Visit>
void for_each_text(Value& value, const Visit& visit) {
  using T = std::remove_const_t<Value>;
  if constexpr (std::is_same_v<T, std::string>) {
    visit(value);
  } else if constexpr (is_a<T, std::optional>) {
    if (value) for_each_text(*value, visit);
  } else if constexpr (is_a<T, std::vector>) {
    for (auto& item : value) for_each_text(item, visit);
  } else if constexpr (is_a<T, std::variant>) {
    std::visit([&](auto& alternative) { for_each_text(alternative, visit); }, value);
  } else if constexpr (std::is_class_v<T> && !std::is_same_v<T, Media>) {
    for_each_member<T>([&](auto member) { for_each_text(value.*member.pointer, visit); });
  }
}

template <class T>
T with_texts_hidden(T value, const Secrets& secrets) {
  for_each_text(value, [&](std::string& text) { text = secrets.hidden(std::move(text)); });
  return value;
}

// Unlike string_view::find, this skips ahead.
std::size_t find(std::string_view text, std::string_view key) {
  if (text.size() < key.size()) return npos;
  const void* found = ::memmem(text.data(), text.size(), key.data(), key.size());
  return found == nullptr ? npos : static_cast<const char*>(found) - text.data();
}

}  // namespace

Secrets& Secrets::operator=(const Secrets& other) {
  const std::scoped_lock lock(keys_mutex);
  if (this != &other) keys_ = other.keys_;
  return *this;
}

Secrets::Keys Secrets::keys() const {
  const std::scoped_lock lock(keys_mutex);
  return keys_;
}

void Secrets::add(const std::vector<std::string>& keys) {
  const std::scoped_lock lock(keys_mutex);
  std::vector<std::string> more = *keys_;
  for (const std::string& given : keys) {
    const std::string_view key = trim(without_bom(given));
    if (key.size() < min_key_size || !is_utf8(key) || std::ranges::count(more, key) > 0) continue;
    more.emplace(std::ranges::find_if(more, [&](const std::string& other) { return other.size() < key.size(); }), key);
  }
  keys_ = std::make_shared<std::vector<std::string>>(std::move(more));
}

bool Secrets::are_in(std::string_view text) const {
  return std::ranges::any_of(*keys(), [&](const std::string& key) { return find(text, key) != npos; });
}

bool Secrets::are_in(const Entry& entry) const {
  bool found = false;
  for_each_text(entry, [&](std::string_view text) { found = found || are_in(text); });
  return found;
}

std::string Secrets::hidden(std::string text) const {
  for (const Keys known = keys(); const std::string& key : *known) {
    std::string done;
    std::string_view rest = text;
    for (std::size_t at = 0; (at = find(rest, key)) != npos; rest.remove_prefix(at + key.size())) {
      done.append(rest.substr(0, at)).append(placeholder);
    }
    if (!done.empty()) text = std::move(done.append(rest));
  }
  return text;
}

Entry Secrets::hidden(Entry entry) const { return with_texts_hidden(std::move(entry), *this); }

event::Question Secrets::hidden(event::Question question) const {
  return with_texts_hidden(std::move(question), *this);
}

std::string Secrets::pass(std::string& held, std::string_view piece) const {
  std::string text = hidden(std::move(held.append(piece)));
  std::size_t cut = text.size();
  for (const Keys known = keys(); const std::string_view key : *known) {
    for (std::size_t at = text.size() - std::min(text.size(), key.size()); at < cut; ++at) {
      if (key.starts_with(std::string_view(text).substr(at))) cut = at;
    }
  }
  held = text.substr(cut);
  text.resize(cut);
  return text;
}

void refuse_placeholder(const ToolCall& call) {
  const std::string_view word = placeholder.substr(1, placeholder.size() - 2);  // A pattern would escape the brackets.
  const bool is_escaped = find(call.arguments, "\\u00") != npos;
  if (find(is_escaped ? serialize(parse_json(call.arguments)) : call.arguments, word) == npos) return;
  throw Error(fmt::format(
      "Refused, and nothing was changed: {} stands for a key that is hidden from you, and is not what the file holds. "
      "Use edits whose old and new text leave it out, or ask the user to make this change.",
      placeholder));
}

}  // namespace tenon::session
