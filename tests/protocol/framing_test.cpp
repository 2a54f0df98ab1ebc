#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "protocol/net/sse.hpp"
#include "protocol/rpc/frames.hpp"
#include "protocol/rpc/local_socket.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon {
namespace {

using Strings = std::vector<std::string>;

void in_random_pieces(std::string_view bytes, const std::function<void(std::string_view)>& feed) {
  while (!bytes.empty()) {
    const std::string_view piece = bytes.substr(0, *rc::gen::inRange(1, 40));
    feed(piece);
    bytes.remove_prefix(piece.size());
  }
}

RC_GTEST_PROP(Frames, AreTheSameHoweverTheyArrive, ()) {
  rpc::FrameReader reader(10);
  Strings frames;
  in_random_pieces("one\n\r\n\n" + std::string(100, 'x') + "\n0123456789\n01234567890\nlast\nopen", [&](auto piece) {
    reader.feed(piece);
    while (const auto frame = reader.next()) frames.emplace_back(frame->oversized ? "too long" : frame->text);
  });
  RC_ASSERT(frames == Strings({"one", "too long", "0123456789", "too long", "last"}));
}

RC_GTEST_PROP(Sse, EventsAreTheSameHoweverTheyArrive, ()) {
  Strings events;
  net::SseParser parser([&](std::string_view data) { events.emplace_back(data); });
  in_random_pieces(": ping\n\nevent: a\ndata: 日本\n\ndata:b\r\ndata:  c\r\nid: 1\r\n\r\ndata: last",
                   [&](auto piece) { parser.feed(piece); });
  parser.finish();
  RC_ASSERT(events == Strings({"日本", "b\n c", "last"}));
}

TEST(LocalSocket, WorksUnderAVeryLongPath) {
  const test::Scratch scratch;
  const fs::path path = scratch / std::string(200, 'a') / "s.sock";
  EXPECT_FALSE(rpc::connect_local(path));
  fs::create_directory(path.parent_path());
  Fd listener = rpc::listen_local(path);
  EXPECT_TRUE(rpc::connect_local(path));
  listener.close();
  EXPECT_FALSE(rpc::connect_local(path));
}

}  // namespace
}  // namespace tenon
