#include "scripts/manual/wire.hpp"

#include <boost/core/type_name.hpp>
#include <fmt/ranges.h>

#include "named.inc"
#include "scripts/manual/manual.hpp"

namespace tenon::manual {
namespace {

using namespace method;
namespace mp = boost::mp11;

// All other named structs are methods. Omit is both.
using Events = mp::mp_list<BatchProgress, ReadBatch, ChangesUpdated, DaemonUpgraded, FilesChanged, GoalChanged,
                           LineChanged, ModelVerdict, Omit, OpenSession, Pins, PullProgress, QueueChanged, ReloadFiles,
                           SessionChanged, SessionDeleted, Starred>;
using Methods = mp::mp_push_back<mp::mp_set_difference<Named, Events>, Omit>;

// What is sent to the daemon may leave out whatever has a default. What comes from it is whole, and has a name.
enum class Way : char { sent, received };

std::string joined(const Fields& fields, std::string_view separator) {
  std::string text;
  for (const Field& field : fields) text.append(text.empty() ? "" : separator).append(field.declaration);
  return text;
}

class Writer {
 public:
  template <class T>
  std::string type(Way way) {
    if constexpr (is_a<T, std::optional>) {
      return type<typename T::value_type>(way);
    } else if constexpr (is_a<T, std::vector>) {
      return type<typename T::value_type>(way) + "[]";
    } else if constexpr (is_a<T, std::map>) {
      return fmt::format("Record<string, {}>", type<typename T::mapped_type>(way));
    } else if constexpr (std::is_same_v<T, std::string>) {
      return "string";
    } else if constexpr (std::is_arithmetic_v<T>) {
      return std::is_same_v<T, bool> ? "boolean" : "number";
    } else if constexpr (std::is_same_v<T, json::value> || std::is_same_v<T, json::object>) {
      return "unknown";
    } else if constexpr (std::is_enum_v<T>) {
      std::vector<std::string_view> names;
      mp::mp_for_each<boost::describe::describe_enumerators<T>>([&](auto each) { names.emplace_back(each.name); });
      wire.enums[name<T>()] = fmt::format("\"{}\"", fmt::join(names, "\" | \""));
      return name<T>();
    } else {
      const Fields all = fields<T>(way);
      if (all.empty() || way == Way::sent || is_a<T, Meta>) return inline_type(all);
      wire.structs[name<T>()] = all;
      return name<T>();
    }
  }

  template <class T>
  Message message(Way way) {
    Message message{name<T>(), type<T>(way), fields<T>(way)};
    if constexpr (requires { typename T::Result; }) message.result = type<typename T::Result>(Way::received);
    return message;
  }

  Wire wire;

 private:
  template <class T>
  static std::string name() {
    std::string text = boost::core::type_name<T>();
    text.erase(0, text.starts_with("tenon::method::") ? sizeof "tenon::method:" : sizeof "tenon:");
    std::erase(text, ':');
    return text;
  }

  template <class Member, class Owner>
  Field field(Member Owner::* pointer, const char* key, Way way) {
    const bool optional = way == Way::sent ? tenon::detail::may_be_missing<Member>() : is_a<Member, std::optional>;
    Field field{fmt::format("{}{}: {}", key, optional ? "?" : "", type<Member>(way)), name<Owner>() + '.' + key};
    if constexpr (std::is_arithmetic_v<Member>) {
      const Owner defaults{};
      if (way == Way::sent && defaults.*pointer != Member()) field.usual = fmt::to_string(defaults.*pointer);
    }
    return field;
  }

  template <class T>
  Fields fields(Way way) {
    Fields all;
    for_each_member<T>([&](auto member) { all.push_back(field(member.pointer, member.name, way)); });
    return all;
  }

  static std::string inline_type(const Fields& fields) {
    return fields.empty() ? "object" : fmt::format("{{ {} }}", joined(fields, "; "));
  }
};

}  // namespace

Wire describe_wire() {
  Writer writer;
  mp::mp_for_each<Methods>(
      [&]<class T>(const T&) { writer.wire.methods[std::string(T::name)] = writer.message<T>(Way::sent); });
  mp::mp_for_each<Events>(
      [&]<class T>(const T&) { writer.wire.events[std::string(T::name)] = writer.message<T>(Way::received); });
  return writer.wire;
}

std::string typescript() {
  const Wire wire = describe_wire();
  std::string text = "// Generated from protocol/types by the build target `references`.\n\n";
  for (const auto& [name, fields] : wire.structs)
    text += fmt::format("export interface {} {{\n  {};\n}}\n\n", name, joined(fields, ";\n  "));
  for (const auto& [name, values] : wire.enums) text += fmt::format("export type {} = {};\n\n", name, values);
  text += "export interface Methods {\n";
  for (const auto& [name, method] : wire.methods) {
    text += fmt::format("  \"{}\": {{\n    params: {};\n    result: {};\n  }};\n", name, method.type,
                        method.result.value_or("unknown"));
  }
  text += "}\n\n// Those about one session also have its `sessionId`.\nexport interface Events {\n";
  for (const auto& [name, event] : wire.events) text += fmt::format("  \"{}\": {};\n", name, event.type);
  return text + "}\n";
}

}  // namespace tenon::manual
