#include "tools/documents/converter.hpp"

#include <fmt/format.h>

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/program.hpp"

namespace tenon::tools {

std::string convert(Runner& runner, const Converter& converter, std::string_view bytes, const std::stop_token& stop) {
  const fs::path program = require_program(runner, converter.program, converter.package);
  // Tesseract's threads only slow it down.
  Command command{{"/bin/sh", "-c", R"(ulimit -v 4194304 2>/dev/null; exec "$@")", "sh", program},
                  "/",
                  {{"OMP_THREAD_LIMIT", "1"}}};
  command.arguments.insert(command.arguments.end(), converter.arguments.begin(), converter.arguments.end());
  const Patience patience{.limit = std::chrono::minutes(2), .max_printed = std::size_t{64} << 20};
  Exit exit = run_to_end(runner, std::move(command), std::string(bytes), patience, stop);
  if (exit.failure.empty()) return std::move(exit.output);
  if (!exit.code) throw Error(fmt::format("{} {}", converter.program, exit.failure));
  const std::string_view errors = trim(exit.errors);
  throw BadInput(fmt::format("{}: {}", converter.program, summary(errors.substr(errors.rfind('\n') + 1), 200)));
}

}  // namespace tenon::tools
