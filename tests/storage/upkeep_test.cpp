#include "storage/upkeep.hpp"

#include <algorithm>
#include <numeric>
#include <random>

#include <fmt/format.h>
#include <gmock/gmock.h>

#include "protocol/types/error.hpp"
#include "storage/disk.hpp"
#include "storage/store.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::storage {
namespace {

using testing::HasSubstr;

std::string integrity_of(Database& database) {
  Rows rows = database.query("PRAGMA integrity_check");
  rows.next();
  return rows.text(0);
}

// Each deletion moves rows of the other sessions between pages.
TEST(Deleting, LeavesNoCopyOfSessionsThatSharedPages) {
  constexpr int sessions = 96;
  const test::Scratch scratch;
  Store store(scratch / "tenon.db");
  std::mt19937 random(1);
  const auto mark = [](std::size_t session) { return fmt::format("<mark {}>", session); };
  store.database().transaction([&] {
    for (int n = 0; n < 4'800; ++n) {
      const std::size_t session = std::size_t{16} * (n / 800) + random() % 16;
      std::string text;
      for (auto times = 1 + random() % (n % 50 == 0 ? 900 : 40); times > 0; --times) text += mark(session);
      store.append(std::to_string(session), n + 1, Note{"", text});
    }
  });
  std::vector<std::size_t> order(sessions);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  for (const std::size_t session : order) {
    store.remove(std::to_string(session));
    if (session % 7 == 0) shrink_a_little(store.database());
    ASSERT_TRUE(empty_journal(store.database()));
    EXPECT_EQ(scratch.read("tenon.db").find(mark(session)), std::string::npos) << session;
    EXPECT_EQ(scratch.read("tenon.db-wal"), "");
    if (session % 8 == 0) {
      ASSERT_EQ(integrity_of(store.database()), "ok");
    }
  }
}

TEST(Deleting, DoesNotWaitForAReader) {
  const test::Scratch scratch;
  Store store(scratch / "tenon.db");
  store.append("a", 1, Note{"", "text"});
  Database reader(scratch / "tenon.db");
  {
    Rows open = reader.query("SELECT 1 FROM entries");
    ASSERT_TRUE(open.next());
    store.remove("a");
    EXPECT_FALSE(empty_journal(store.database()));
  }
  EXPECT_TRUE(empty_journal(store.database()));
}

TEST(Collecting, FindsAndRemovesOnlyBlobsWithoutASession) {
  const test::Scratch scratch;
  Store store(scratch / "tenon.db");
  store.save({"kept", "/", "title", "done", now()});
  store.append("kept", 1, Note{"", std::string(50'000, 'a')});
  store.append("gone", 1, Note{"", std::string(50'000, 'a')});
  store.append("gone", 2, Note{"", std::string(50'000, 'b')});
  EXPECT_EQ(find_garbage(store.database(), 0).blobs, 1);
  remove_unused_blobs(store.database());
  EXPECT_EQ(find_garbage(store.database(), 0).blobs, 0);
  EXPECT_NO_THROW(store.read("kept", {}, [](Seq, const Entry&) {}));
}

TEST(P29_Store, IsRefusedOnANetworkFileSystemWithTheRemedy) {
  for (const std::uint32_t type : {0x6969U, 0xFF534D42U, 0xFE534D42U}) {
    EXPECT_THAT(
        [&] { refuse_network("/home/me", type); },
        testing::ThrowsMessage<Error>(testing::AllOf(HasSubstr("/home/me is on a network"), HasSubstr("TENON_HOME"))));
  }
  const test::Scratch local;
  EXPECT_NE(file_system_of(local.path()), 0U);
  EXPECT_NO_THROW(refuse_network(local.path(), file_system_of(local.path())));
}

}  // namespace
}  // namespace tenon::storage
