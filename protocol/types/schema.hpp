// JSON Schema from described types.
#pragma once

#include <algorithm>

#include "protocol/types/codec.hpp"

namespace tenon {

template <std::size_t size>
struct Literal {
  constexpr Literal(const char (&text)[size]) { std::copy_n(text, size, chars); }
  char chars[size]{};
};

// A member with a description for its schema.
template <class T, Literal text = "">
struct Arg {
  using wrapped_type = T;
  static constexpr std::string_view description = text.chars;

  const T& operator*() const { return value; }
  const T* operator->() const { return &value; }

  T value{};
};

namespace detail {

template <class T>
constexpr bool is_optional() {
  if constexpr (Wrapper<T>) return is_optional<typename T::wrapped_type>();
  return is_a<T, std::optional>;
}

}  // namespace detail

// Every member that is not a std::optional is required.
template <class T>
json::object schema_of() {
  if constexpr (Wrapper<T>) {
    json::object schema = schema_of<typename T::wrapped_type>();
    if (!T::description.empty()) schema["description"] = T::description;
    return schema;
  } else if constexpr (is_a<T, std::optional>) {
    return schema_of<typename T::value_type>();
  } else if constexpr (std::is_same_v<T, std::string>) {
    return {{"type", "string"}};
  } else if constexpr (std::is_same_v<T, bool>) {
    return {{"type", "boolean"}};
  } else if constexpr (std::is_arithmetic_v<T>) {
    return {{"type", std::is_integral_v<T> ? "integer" : "number"}};
  } else if constexpr (std::is_enum_v<T>) {
    json::array names;
    boost::mp11::mp_for_each<boost::describe::describe_enumerators<T>>([&](auto e) { names.emplace_back(e.name); });
    return {{"type", "string"}, {"enum", std::move(names)}};
  } else if constexpr (is_a<T, std::vector>) {
    return {{"type", "array"}, {"items", schema_of<typename T::value_type>()}};
  } else {
    json::object properties;
    json::array required;
    for_each_member<T>([&](auto member) {
      using Member = std::remove_cvref_t<decltype(std::declval<T>().*member.pointer)>;
      properties[member.name] = schema_of<Member>();
      if (!detail::is_optional<Member>()) required.emplace_back(member.name);
    });
    json::object schema{{"type", "object"}, {"properties", std::move(properties)}};
    if (!required.empty()) schema["required"] = std::move(required);
    return schema;
  }
}

}  // namespace tenon
