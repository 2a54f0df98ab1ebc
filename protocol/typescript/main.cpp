// Prints clients/web/src/protocol.ts: the TypeScript types of tenon's own methods and events.
#include <set>

#include <boost/core/type_name.hpp>
#include <fmt/format.h>

#include "named.inc"

namespace tenon::method {
namespace {

namespace mp = boost::mp11;

// All other named structs are methods. Omit is both.
using Events = mp::mp_list<ChangesUpdated, DaemonUpgraded, FilesChanged, GoalChanged, LineChanged, Omit, OpenSession,
                           Pins, PullProgress, QueueChanged, ReloadFiles, SessionChanged, SessionDeleted, Starred>;
using Methods = mp::mp_push_back<mp::mp_set_difference<Named, Events>, Omit>;

// What is sent to the daemon may leave out whatever has a default. What comes from it is whole, and has a name.
enum class Way : char { sent, received };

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
      declarations.insert(fmt::format("export type {} = \"{}\";\n", name<T>(), fmt::join(names, "\" | \"")));
      return name<T>();
    } else {
      const std::vector<std::string> all = members<T>(way);
      if (all.empty()) return "object";
      if (way == Way::sent || is_a<T, Meta>) return fmt::format("{{ {} }}", fmt::join(all, "; "));
      declarations.insert(fmt::format("export interface {} {{\n  {};\n}}\n", name<T>(), fmt::join(all, ";\n  ")));
      return name<T>();
    }
  }

  template <class Method>
  std::string result() {
    if constexpr (requires { typename Method::Result; }) return type<typename Method::Result>(Way::received);
    return "unknown";
  }

  std::set<std::string> declarations;

 private:
  template <class T>
  static std::string name() {
    std::string text = boost::core::type_name<T>();
    text.erase(0, text.starts_with("tenon::method::") ? sizeof "tenon::method:" : sizeof "tenon:");
    std::erase(text, ':');
    return text;
  }

  template <class T>
  std::vector<std::string> members(Way way) {
    std::vector<std::string> all;
    for_each_member<T>([&](auto member) {
      using Member = std::remove_cvref_t<decltype(std::declval<T>().*member.pointer)>;
      const bool optional = way == Way::sent ? detail::may_be_missing<Member>() : is_a<Member, std::optional>;
      all.push_back(fmt::format("{}{}: {}", member.name, optional ? "?" : "", type<Member>(way)));
    });
    return all;
  }
};

void print_types() {
  Writer writer;
  std::set<std::string> methods;
  mp::mp_for_each<Methods>([&]<class Method>(const Method&) {
    methods.insert(fmt::format("  \"{}\": {{\n    params: {};\n    result: {};\n  }};\n", Method::name,
                               writer.type<Method>(Way::sent), writer.result<Method>()));
  });
  std::set<std::string> events;
  mp::mp_for_each<Events>([&]<class Event>(const Event&) {
    events.insert(fmt::format("  \"{}\": {};\n", Event::name, writer.type<Event>(Way::received)));
  });
  fmt::print(
      "// Generated from protocol/types by the build target `typescript`.\n\n{}\nexport interface Methods {{\n{}}}\n\n"
      "// Those about one session also have its `sessionId`.\nexport interface Events {{\n{}}}\n",
      fmt::join(writer.declarations, "\n"), fmt::join(methods, ""), fmt::join(events, ""));
}

}  // namespace
}  // namespace tenon::method

int main() { tenon::method::print_types(); }
