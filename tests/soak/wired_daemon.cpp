#include "wired_daemon.hpp"

#include <csignal>

#include <sys/prctl.h>
#include <sys/wait.h>

namespace tenon::test {
namespace {

void wait_for_orphans() {
  for (std::vector<pid_t> left; !(left = children_of(::getpid())).empty();) {
    wait_readable({watch_process(left[0]).get()}, fmt::format("process {}, which the daemon left behind", left[0]));
    ::waitpid(left[0], nullptr, 0);
  }
}

}  // namespace

WiredDaemon::WiredDaemon(const Sandbox& box) : box_(box) {
  folder_.write("wire", std::string(sizeof(Wire), '\0'));
  fs::create_symlink(TENON_TRIPWIRE, folder_ / "tripwire.so");  // LD_PRELOAD takes no path with a space.
  wire_ = Wire::map((folder_ / "wire").c_str());
  wire_->steps_left = INT64_MAX;
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
}

WiredDaemon::~WiredDaemon() {
  ::prctl(PR_SET_CHILD_SUBREAPER, 0);
  ::munmap(wire_, sizeof(Wire));
}

void WiredDaemon::start() {
  Shell shell = box_.shell;
  shell.env[Wire::variable] = folder_ / "wire";
  shell.env["ASAN_OPTIONS"] += ":verify_asan_link_order=0";
  process_ = std::make_unique<Process>(
      std::vector<std::string>{"/bin/sh", "-c", R"(LD_PRELOAD=$0 exec "$1" --on-demand 2>&1 >/dev/null)",
                               folder_ / "tripwire.so", fs::path(TENON_BIN_DIR) / "tenond"},
      shell);
  const Fd errors = process_->take_output();  // It closes when the daemon is ready.
  wait_readable({errors.get()}, "the daemon to start");
  if (const std::string text = read_all(errors.get(), "its errors", 10'000); !text.empty()) throw Error(text);
}

Client WiredDaemon::connect() const {
  Peer peer(box_.socket());
  peer.notify("_tenon/hello", {{"env", json::value_from(box_.shell.env)}, {"umask", box_.shell.umask}});
  return {std::move(peer), 2, box_.shell.cwd};
}

std::optional<std::int64_t> WiredDaemon::kill_at(std::int64_t step, const std::function<void()>& work) {
  wire_->steps_left = step;
  try {
    work();
  } catch (const std::exception&) {
    if (wire_->steps_left > 0) throw;
  }
  if (const std::int64_t left = wire_->steps_left.exchange(INT64_MAX); left > 0) return step - left;
  EXPECT_THAT(process_->finish(), ExitsWith(128 + SIGKILL));
  wait_for_orphans();
  return std::nullopt;
}

}  // namespace tenon::test
