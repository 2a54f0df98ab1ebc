// The protocol's methods and events as data, with their types as TypeScript writes them.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace tenon::manual {

struct Field {
  std::string declaration;  // Such as "limit?: number".
  std::string member;       // Such as "History.limit".
  std::string usual;        // Its default, unless that is nothing.
};

using Fields = std::vector<Field>;

struct Message {
  std::string name;  // Of its struct.
  std::string type;
  Fields fields;
  std::optional<std::string> result;
};

struct Wire {
  std::map<std::string, Message> methods, events;  // By their names on the wire.
  std::map<std::string, Fields> structs;
  std::map<std::string, std::string> enums;
};

Wire describe_wire();

}  // namespace tenon::manual
