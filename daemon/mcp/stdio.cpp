// A server as a child process. It runs below a runner, which ends it and all its children when the daemon goes.
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

#include "daemon/mcp/transport.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/bell.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::mcp {
namespace {

using namespace std::chrono_literals;

tools::Process start_server(tools::Runner& runner, const Launch& launch) {
  Environment environment = launch.variables;
  environment.insert(launch.plain.begin(), launch.plain.end());
  runner.configure(std::move(environment), launch.umask);
  tools::Command command{launch.command, launch.folder, {}, true, tools::Input::pipe};
  if (std::string& program = command.arguments[0]; program.find('/') == npos) {
    const std::optional<fs::path> found = runner.find_program(program, launch.folder);
    if (!found) throw Error(fmt::format("there is no program {} on the PATH", program));
    program = *found;
  }
  return runner.start(command);
}

// What is no JSON is a server's chatter.
std::vector<json::value> messages_in(rpc::FrameReader& frames) {
  std::vector<json::value> messages;
  while (const auto frame = frames.next()) {
    if (frame->oversized) throw Error(fmt::format("it sent a message of over {} MB", rpc::max_frame_size >> 20));
    try {
      messages.push_back(parse_json(frame->text));
    } catch (const BadInput&) {
      continue;
    }
  }
  return messages;
}

class Stdio final : public Transport, public std::enable_shared_from_this<Stdio> {
 public:
  // On a worker, for as long as the server runs. Returns why it ended.
  std::string run(const Launch& launch) {
    tools::Runner runner("/proc/self/exe");
    tools::Process process = start_server(runner, launch);
    session::on_loop([&] { take_input(process.keyboard.release()); });
    rpc::FrameReader frames;
    while (!closing_.stop_requested()) {
      frames.feed(std::exchange(process.output, ""));
      if (process.errors.size() > 4'000) process.errors.erase(0, process.errors.size() - 4'000);
      if (std::vector<json::value> messages = messages_in(frames); !messages.empty()) {
        session::on_loop([&] {
          for (json::value& message : messages) on_message(std::move(message), 0);
        });
      }
      if (process.status() || process.gone()) return last_words(process);
      process.wait(tools::Clock::time_point::max(), closing_.get_token());
    }
    // Its input has been closed, which asks it to end. Dropping the process then makes sure.
    for (const auto deadline = tools::Clock::now() + 1s; !process.gone() && process.wait(deadline);)
      process.output = process.errors = "";
    return "it was stopped";
  }

  net::Task<> send(Outgoing outgoing, std::stop_token stop) override {
    const auto self = shared_from_this();
    co_await bell_.wait([this] { return closing_.stop_requested() || (input_.is_open() && !is_writing_); },
                        net::Deadline::max(), stop);
    const std::string line = serialize(outgoing.message) + '\n';
    is_writing_ = true;
    // A failure means that it has gone, and `run` will say why.
    co_await net::asio::async_write(input_, net::asio::buffer(line), net::with_error);
    is_writing_ = false;
    bell_.ring();
  }

  void close() override {
    closing_.request_stop();
    if (input_.is_open()) input_.close();
    bell_.ring();
  }

 private:
  void take_input(Fd input) {
    if (input && !closing_.stop_requested()) input_.assign(input.release());
    bell_.ring();
  }

  static std::string last_words(const tools::Process& process) {
    const std::string how = process.status() ? lowercase(tools::describe_status(*process.status())) : "killed";
    const std::string errors = printable(tail(process.errors, 1'500));
    return fmt::format("{} ({}){}{}", process_ended, how,
                       trim(errors).empty() ? "" : ", and last said: ", trim(errors));
  }

  net::asio::posix::stream_descriptor input_{net::loop()};
  bool is_writing_ = false;
  net::Bell bell_;
  std::stop_source closing_;
};

}  // namespace

std::shared_ptr<Transport> stdio_transport(const Launch& launch) {
  auto stdio = std::make_shared<Stdio>();
  net::run_on_worker([stdio, launch]() mutable {
    std::string why;
    try {
      why = stdio->run(launch);
    } catch (const std::exception& error) {
      why = error.what();
    }
    net::post([stdio = std::move(stdio), why = std::move(why)] { stdio->on_end(why); });
  });
  return stdio;
}

}  // namespace tenon::mcp
