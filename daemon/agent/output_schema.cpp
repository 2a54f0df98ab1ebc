#include "daemon/agent/output_schema.hpp"

#include <boost/json.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valijson/adapters/boost_json_adapter.hpp>
#include <valijson/schema.hpp>
#include <valijson/schema_parser.hpp>
#include <valijson/validator.hpp>

#include "protocol/types/error.hpp"
#include "protocol/types/fd.hpp"
#include "protocol/types/text.hpp"

namespace tenon::agent {
namespace {

using valijson::adapters::BoostJsonAdapter;

// With no value, only the schema is looked at.
std::string find_problems(const json::value& raw_schema, const json::value* value) try {
  valijson::Schema schema;
  valijson::SchemaParser().populateSchema(BoostJsonAdapter(raw_schema), schema);
  valijson::ValidationResults results;
  if (value == nullptr || valijson::Validator().validate(schema, BoostJsonAdapter(*value), &results)) return "";
  std::string problems;
  for (const auto& error : results) problems += fmt::format("{}: {} ", fmt::join(error.context, ""), error.description);
  return summary(problems, 1'000);
} catch (const std::exception& error) {
  return summary(error.what(), 1'000);
}

// In a child process, as the validator can overflow its stack or spin: on a schema that refers to itself, or on a
// pattern over a long string.
std::string problems_with(const json::value& schema, const json::value* value) {
  constexpr unsigned seconds = 10;
  Pipe pipe;
  const pid_t child = ::fork();
  if (child < 0) throw_errno("cannot check the output schema");
  if (child == 0) {
    ::dup2(pipe.write.get(), STDOUT_FILENO);
    ::closefrom(STDERR_FILENO);
    ::alarm(seconds);
    ::_exit(write_all(STDOUT_FILENO, find_problems(schema, value)) ? 0 : 1);
  }
  pipe.write.close();
  std::string problems = read_all(pipe.read.get(), "the schema's verdict", 65'536);
  int status = 0;
  ::waitpid(child, &status, 0);
  if (status != 0) throw Error("the output schema could not be checked: it loops, or has too costly a pattern");
  return problems;
}

std::string_view unfenced(std::string_view reply) {
  reply = trim(reply);
  const std::size_t open = reply.find("```");
  const std::size_t start = reply.find('\n', open);
  const std::size_t close = reply.rfind("```");
  const bool is_bare = reply.find_first_of("{[\"") == 0;
  return is_bare || start == std::string_view::npos || close < start ? reply : trim(reply.substr(start, close - start));
}

}  // namespace

void check_schema(const json::value& schema) {
  const std::string problems = schema.is_object() ? problems_with(schema, nullptr) : "it must be an object";
  if (!problems.empty()) throw BadInput("the output schema is not valid: " + problems);
}

std::string fitting_json(std::string_view reply, const json::value& schema) {
  const std::string_view text = unfenced(reply);
  const json::value value = parse_json(text);
  if (const std::string problems = problems_with(schema, &value); !problems.empty()) throw BadInput(problems);
  return std::string(text);
}

}  // namespace tenon::agent
