#pragma once

#include <set>

#include "fixture.hpp"

namespace tenon::test {

using namespace std::string_literals;

struct FileTest : ToolTest {
  // A file that the model has read.
  void given(const std::string& name, std::string_view bytes) {
    dir.write(name, bytes);
    ok("read", {{"path", name}});
  }

  static json::object change(std::string_view from, std::string_view to, std::string_view path = "f") {
    return {{"path", path}, {"old_string", from}, {"new_string", to}};
  }
  static json::object change_all(std::string_view from, std::string_view to) {
    json::object arguments = change(from, to);
    arguments["replace_all"] = true;
    return arguments;
  }
  static json::object content(std::string_view text, std::string_view path = "f") {
    return {{"path", path}, {"content", text}};
  }

  // The bytes of "f" after a call that must succeed.
  std::string edited(std::string_view bytes, std::string_view from, std::string_view to) {
    return after(bytes, "edit", change(from, to));
  }
  std::string written(std::string_view bytes, std::string_view text) { return after(bytes, "write", content(text)); }
  std::string after(std::string_view bytes, const std::string& tool, const json::object& arguments) {
    given("f", bytes);
    ok(tool, arguments);
    return dir.read("f");
  }

  // The message of a call that must leave "f" alone.
  std::string refused(std::string_view bytes, const std::string& tool, const json::object& arguments) {
    given("f", bytes);
    std::string message = fails(tool, arguments);
    EXPECT_EQ(dir.read("f"), bytes);
    return message;
  }

  using Names = std::set<std::string>;
  Names names() const {
    Names found;
    for (const auto& entry : fs::recursive_directory_iterator(dir.path())) {
      found.insert(entry.path().lexically_relative(dir.path()));
    }
    return found;
  }
};

}  // namespace tenon::test
