#include "daemon/undo/checkpoints.hpp"

namespace tenon::undo {

Checkpoints::Checkpoints(const Home& /*home*/, session::Sessions& /*sessions*/) {}

void Checkpoints::open_turn(session::Session& /*session*/, const config::Config& /*config*/) {}
std::function<void()> Checkpoints::before_request(session::Session& /*session*/) { return {}; }
void Checkpoints::user_saved(const fs::path& /*file*/) {}
std::int64_t Checkpoints::collect(bool /*dry_run*/) { return 0; }
void Checkpoints::close_turn(session::Session& /*session*/) {}
void Checkpoints::forget(const std::string& /*session*/) {}

ToolResult Checkpoints::record(const Source& /*source*/, const tools::Call& call, tools::Context& context) {
  return call.run(context);
}

void Checkpoints::restore(const std::string& /*session*/, const std::vector<Seq>& /*left*/,
                          const std::vector<Seq>& /*entered*/) {
  throw Error("files cannot be restored");
}

}  // namespace tenon::undo
