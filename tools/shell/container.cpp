#include "tools/shell/container.hpp"

#include <array>
#include <csignal>

#include <boost/algorithm/string/replace.hpp>
#include <fmt/format.h>
#include <link.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <unistd.h>

#include "protocol/rpc/local_socket.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/exec.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/platform.hpp"

namespace tenon::tools {
namespace {

// The engines read this as a line of CSV.
std::string bind_mount(const fs::path& source, const fs::path& target, bool writable = false) {
  const auto quoted = [](const fs::path& path) { return boost::replace_all_copy(path.native(), "\"", "\"\""); };
  return fmt::format(R"(--mount=type=bind,"source={}","target={}"{})", quoted(source), quoted(target),
                     writable ? "" : ",readonly");
}

void mount_own_libraries(std::vector<std::string>& arguments) {
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* list) {
        const fs::path path = library->dlpi_name;
        const fs::path name = library->dlpi_addr == ::getauxval(AT_BASE) ? "ld.so" : path.filename();
        if (path.is_absolute())
          static_cast<std::vector<std::string>*>(list)->push_back(bind_mount(path, "/.tenon" / name));
        return 0;
      },
      &arguments);
}

std::vector<std::string> engine_arguments(const Container& container, const fs::path& engine, const fs::path& program,
                                          const fs::path& socket) {
  // Files must come to be the user's own. In Podman's containers the user is root.
  const bool is_podman = engine.filename() == "podman";
  std::string file = program == "/proc/self/exe" ? fs::read_symlink(program) : program;
  boost::replace_last(file, " (deleted)", "");
  std::vector<std::string> arguments{engine,
                                     "run",
                                     "--rm",
                                     "--security-opt=label=disable",
                                     is_podman ? "--user=0:0" : fmt::format("--user={}:{}", ::getuid(), ::getgid()),
                                     "--entrypoint=/.tenon/ld.so",
                                     bind_mount(container.project, container.project, true),
                                     bind_mount(socket, "/.tenon/socket", true),
                                     bind_mount(file, "/.tenon/tenond")};
  // What these say is run on this machine.
  for (const char* name : {".git", ".tenon", ".claude", ".agents", ".mcp.json"}) {
    const fs::path path = container.project / name;
    if (fs::exists(path) && !fs::is_symlink(path)) arguments.push_back(bind_mount(path, path));
  }
  mount_own_libraries(arguments);
  arguments.insert(arguments.end(), container.arguments.begin(), container.arguments.end());
  arguments.insert(arguments.end(), {"--", container.image, "--library-path", "/.tenon", "/.tenon/tenond", "--runner",
                                     "/.tenon/socket"});
  return arguments;
}

Fd await_runner(const Fd& listener, const Fd& errors, const std::stop_token& stop) {
  const Pipe alarm;
  const std::stop_callback on_stop(stop, [&] { std::ignore = write_all(alarm.write.get(), "!"); });
  std::string said;
  while (!stop.stop_requested()) {
    std::array<pollfd, 3> inputs{{{listener.get(), POLLIN}, {errors.get(), POLLIN}, {alarm.read.get(), POLLIN}}};
    ::poll(inputs.data(), inputs.size(), -1);
    if (inputs[0].revents != 0) return Fd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC));
    if (inputs[1].revents == 0) continue;
    std::array<char, 4096> buffer{};
    const ssize_t count = ::read(errors.get(), buffer.data(), buffer.size());
    if (count <= 0) throw Error("the container did not start: " + summary(to_utf8(said), 600));
    said.append(buffer.data(), count);
    said.erase(0, said.size() - std::min<std::size_t>(said.size(), 600));  // The cause comes last.
  }
  throw Cancelled();
}

}  // namespace

Contained start_contained(const Container& container, const fs::path& engine, const Environment& environment,
                          const fs::path& program, pid_t& engine_pid, const std::stop_token& stop) {
  for (const fs::path& own : {container.sockets, fs::path(variable(environment, "HOME"))}) {
    if (!own.empty() && is_inside(fs::weakly_canonical(own), container.project))
      throw Error(
          "a container cannot have this project, which holds your home folder or tenon's. Work in a narrower one");
  }
  const fs::path path = container.sockets / fmt::format("container-{}.sock", ::gettid());
  const Fd listener = rpc::listen_local(path);
  const std::shared_ptr<void> remove(nullptr, [&](void*) { ::unlink(path.c_str()); });
  Pipe errors;
  engine_pid = platform::spawn(engine_arguments(container, engine, program, path), assignments(environment),
                               {-1, -1, errors.write.get()});
  errors.write.close();
  try {
    return {await_runner(listener, errors.read, stop), std::move(errors.read)};
  } catch (const Cancelled&) {
    ::kill(engine_pid, SIGTERM);
    throw;
  }
}

}  // namespace tenon::tools
