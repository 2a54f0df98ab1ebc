// A server as a child process.
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/write.hpp>
#include <fmt/format.h>

#include "daemon/mcp/transport.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/bell.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/types/text.hpp"
#include "tools/shell/service.hpp"

namespace tenon::mcp {
namespace {

// What is no JSON is a server's chatter, but to pass over a broken answer would leave its call waiting.
std::vector<json::value> messages_in(rpc::FrameReader& frames) {
  std::vector<json::value> messages;
  while (const auto frame = frames.next()) {
    if (frame->oversized) throw Error(fmt::format("it sent a message of over {} MiB", rpc::max_frame_size >> 20));
    try {
      messages.push_back(parse_json(frame->text));
    } catch (const BadInput& error) {
      const std::string_view line = trim(frame->text);
      if (line.starts_with('{') && line.ends_with('}') && line.find("\"jsonrpc\"") != npos)
        throw Error(fmt::format("it sent a message that cannot be read: {}", error.what()));
    }
  }
  return messages;
}

class Stdio final : public Transport, public std::enable_shared_from_this<Stdio> {
 public:
  // On a worker, for as long as the server runs. Returns why it ended.
  std::string run(const Launch& launch) {
    tools::Service service{launch.command, launch.folder, launch.variables, launch.umask};
    service.environment.insert(launch.plain.begin(), launch.plain.end());
    service.on_start = [&](Fd input) { session::on_loop([&] { take_input(std::move(input)); }); };
    rpc::FrameReader frames;
    service.on_output = [&](std::string_view bytes) {
      frames.feed(bytes);
      std::vector<json::value> messages = messages_in(frames);
      if (messages.empty()) return;
      session::on_loop([&] {
        for (json::value& message : messages) on_message(std::move(message), 0);
      });
    };
    return service.run(closing_.get_token());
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

  net::asio::posix::stream_descriptor input_{net::loop()};
  bool is_writing_ = false;
  net::Bell bell_;
  std::stop_source closing_;
};

}  // namespace

std::shared_ptr<Transport> stdio_transport(const Launch& launch) {
  auto stdio = std::make_shared<Stdio>();
  net::run_on_worker([stdio, launch]() mutable {
    std::string why = stdio->run(launch);
    net::post([stdio = std::move(stdio), why = std::move(why)] { stdio->on_end(why); });
  });
  return stdio;
}

}  // namespace tenon::mcp
