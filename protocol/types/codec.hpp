// JSON for described types. A struct is an object keyed by its members' names, an enum is its name, and a variant
// is its alternative's object plus "type", taken from the alternative's static member of that name.
//
// Unknown keys are ignored. A missing key is an error for strings, enums and structs, while optionals, numbers,
// flags and containers keep their defaults. So a member added to a stored type must be one of the latter.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include <boost/describe.hpp>
#include <boost/mp11.hpp>

#include "protocol/types/error.hpp"
#include "protocol/types/json.hpp"

namespace tenon {

template <class T, template <class...> class Template>
inline constexpr bool is_a = false;
template <template <class...> class Template, class... Args>
inline constexpr bool is_a<Template<Args...>, Template> = true;

// Stands for its member `value`, as Arg does.
template <class T>
concept Wrapper = requires { typename T::wrapped_type; };

template <class T, class Visit>
void for_each_member(Visit&& visit) {
  using namespace boost::describe;
  boost::mp11::mp_for_each<describe_members<T, mod_public | mod_inherited>>(visit);
}

template <class Enum>
std::string_view name_of(Enum value) {
  return boost::describe::enum_to_string(value, "");
}

// For std::visit.
template <class... Cases>
struct Overloaded : Cases... {
  using Cases::operator()...;
};
template <class... Cases>
Overloaded(Cases...) -> Overloaded<Cases...>;

template <class T>
json::value to_json(const T& value) {
  if constexpr (Wrapper<T>) {
    return to_json(value.value);
  } else if constexpr (std::is_enum_v<T>) {
    return json::value(name_of(value));
  } else if constexpr (is_a<T, std::optional>) {
    return value ? to_json(*value) : json::value();
  } else if constexpr (is_a<T, std::vector>) {
    json::array array;
    for (const auto& item : value) array.push_back(to_json(item));
    return array;
  } else if constexpr (is_a<T, std::map>) {
    json::object object;
    for (const auto& [key, item] : value) object.emplace(key, to_json(item));
    return object;
  } else if constexpr (is_a<T, std::variant>) {
    return std::visit(
        [](const auto& alternative) {
          json::value object = to_json(alternative);
          object.get_object().emplace("type", alternative.type);
          return object;
        },
        value);
  } else if constexpr (boost::describe::has_describe_members<T>::value) {
    json::object object;
    for_each_member<T>([&](auto member) {
      json::value item = to_json(value.*member.pointer);
      if (!item.is_null()) object.emplace(member.name, std::move(item));
    });
    return object;
  } else {
    return json::value(value);
  }
}

namespace detail {

// The way from the root to the value being decoded. It becomes text only for an error.
struct Place {
  const Place* parent = nullptr;
  std::string_view key;  // Empty for an item of a list.
  std::size_t index = 0;

  std::string path() const;
  [[noreturn]] void expected(std::string_view what) const;
};

template <class T>
constexpr bool may_be_missing() {
  if constexpr (Wrapper<T>) {
    return may_be_missing<typename T::wrapped_type>();
  } else {
    return is_a<T, std::optional> || is_a<T, std::vector> || is_a<T, std::map> || std::is_arithmetic_v<T> ||
           std::is_same_v<T, json::value> || std::is_same_v<T, json::object>;
  }
}

template <class T>
void decode(const json::value& raw, T& out, const Place& place) {
  const auto object = [&]() -> const json::object& {
    if (!raw.is_object()) place.expected("an object");
    return raw.get_object();
  };
  if constexpr (Wrapper<T>) {
    decode(raw, out.value, place);
  } else if constexpr (std::is_same_v<T, json::value>) {
    out = raw;
  } else if constexpr (std::is_same_v<T, json::object>) {
    out = object();
  } else if constexpr (std::is_same_v<T, std::string>) {
    if (!raw.is_string()) place.expected("a string");
    out = raw.get_string();
  } else if constexpr (std::is_same_v<T, bool>) {
    if (!raw.is_bool()) place.expected("true or false");
    out = raw.get_bool();
  } else if constexpr (std::is_arithmetic_v<T>) {
    boost::system::error_code error;
    out = raw.to_number<T>(error);
    if (error) place.expected(std::is_integral_v<T> ? "a whole number in range" : "a number");
  } else if constexpr (std::is_enum_v<T>) {
    if (boost::describe::enum_from_string(std::string(Peek(raw).text()).c_str(), out)) return;
    std::string names;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>(
        [&](auto each) { names.append(names.empty() ? "one of " : ", ").append(each.name); });
    place.expected(names);
  } else if constexpr (is_a<T, std::optional>) {
    if (!raw.is_null()) decode(raw, out.emplace(), place);
  } else if constexpr (is_a<T, std::vector>) {
    if (!raw.is_array()) place.expected("a list");
    out.resize(raw.get_array().size());
    for (std::size_t n = 0; n < out.size(); ++n) decode(raw.get_array()[n], out[n], {&place, {}, n});
  } else if constexpr (is_a<T, std::map>) {
    for (const auto& item : object()) decode(item.value(), out[std::string(item.key())], {&place, item.key()});
  } else if constexpr (is_a<T, std::variant>) {
    bool known = false;
    boost::mp11::mp_for_each<boost::mp11::mp_iota_c<std::variant_size_v<T>>>([&](auto index) {
      if (std::variant_alternative_t<index, T>::type != Peek(raw)["type"].text()) return;
      decode(raw, out.template emplace<index>(), place);
      known = true;
    });
    if (!known) place.expected("a supported \"type\"");
  } else {
    const json::object& members = object();
    for_each_member<T>([&](auto member) {
      auto& field = out.*member.pointer;
      const json::value* item = members.if_contains(member.name);
      if (item != nullptr && !item->is_null()) {
        decode(*item, field, {&place, member.name});
      } else if (!may_be_missing<std::remove_cvref_t<decltype(field)>>()) {
        throw BadInput(Place{&place, member.name}.path() + " is missing");
      }
    });
  }
}

}  // namespace detail

// Throws BadInput, naming the field.
template <class T>
T from_json(const json::value& raw) {
  T out{};
  detail::decode(raw, out, {});
  return out;
}

}  // namespace tenon
