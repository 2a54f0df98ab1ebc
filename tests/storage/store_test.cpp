#include "storage/store.hpp"

#include <fstream>

#include <gmock/gmock.h>
#include <rapidcheck/gtest.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"
#include "storage/migrations.hpp"
#include "storage/warm_up.hpp"
#include "tests/support/basics/scratch.hpp"

namespace tenon::storage {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

std::int64_t number(Database& database, const char* sql) {
  Rows rows = database.query(sql);
  rows.next();
  return rows.integer(0);
}

std::vector<std::string> log_of(Store& store, std::string_view session, Seq from = 1) {
  std::vector<std::string> entries;
  store.read(session, {from}, [&](Seq, const Entry& entry) { entries.push_back(tenon::serialize(to_json(entry))); });
  return entries;
}

struct StoreTest : testing::Test {
  test::Scratch scratch;
  fs::path path = scratch / "tenon.db";
};

RC_GTEST_PROP(Store, GivesBackWhatWasAppended, (const std::vector<std::string>& texts)) {
  static const test::Scratch scratch;
  static Store store(scratch / "tenon.db");
  const std::string session = random_id();
  std::vector<std::string> written;
  for (const std::string& bytes : texts) {
    const std::string text = to_utf8(bytes) + '\0' + std::string(*rc::gen::element(0, 0, 0, 40'000), 'x');
    const Entry entry = *rc::gen::arbitrary<bool>() ? Entry(ToolResult::ok(text)) : AssistantMessage{.text = text};
    written.push_back(tenon::serialize(to_json(entry)));
    store.append(session, std::ssize(written), entry);
  }
  RC_ASSERT(log_of(store, session) == written);
}

TEST_F(StoreTest, AnEntryIsNeverReplaced) {
  Store store(path);
  store.append("s", 1, Note{"a", "first"});
  EXPECT_THROW(store.append("s", 1, Note{"a", "second"}), Error);
  store.append("s", 2, Note{"a", "third"});
  EXPECT_THAT(log_of(store, "s"), testing::ElementsAre(HasSubstr("first"), HasSubstr("third")));
  EXPECT_EQ(log_of(store, "s", 2).size(), 1);
}

TEST_F(StoreTest, ALargeValueIsStoredOnceAndGoesWithItsLastSession) {
  Store store(path);
  const Entry large = ToolResult::ok(std::string(1'000'000, 'x'));
  store.append("a", 1, large);
  store.append("b", 1, large);
  EXPECT_LT(number(store.database(), "SELECT sum(length(zstd)) FROM blobs"), 1'000);
  EXPECT_EQ(number(store.database(), "SELECT count(*) FROM blobs"), 1);
  store.remove("a");
  EXPECT_EQ(log_of(store, "b"), std::vector{tenon::serialize(to_json(large))});
  store.remove("b");
  EXPECT_EQ(number(store.database(), "SELECT count(*) FROM blobs"), 0);
}

TEST_F(StoreTest, ListsNewestFirstByFolderAndInPages) {
  Store store(path);
  for (const int n : {2, 1, 4, 3}) store.save({std::to_string(n), n == 3 ? "/b" : "/a", "t", "done", n});
  const auto ids = [&](std::string_view cwd, std::int64_t before, std::int64_t limit) {
    std::string all;
    for (const SessionRow& row : store.list(cwd, before, limit)) all += row.id;
    return all;
  };
  EXPECT_EQ(ids("", 9, 2), "43");
  EXPECT_EQ(ids("", 3, 2), "21");
  EXPECT_EQ(ids("/a", 9, 9), "421");
}

TEST_F(StoreTest, ADraftIsItsLatestMessageInPieces) {
  Store store(path);
  store.extend_draft("s", "old", "", "stale");
  store.extend_draft("s", "m", "hm", "");
  store.extend_draft("s", "m", "m", "Hi");
  EXPECT_EQ(store.draft("s").reasoning + "|" + store.draft("s").text, "hmm|Hi");
  store.clear_draft("s");
  EXPECT_EQ(store.draft("s").id, "");
}

TEST_F(StoreTest, TheJournalStaysBoundedUnderConstantWriting) {
  Store store(path);
  const Entry entry = ToolResult::ok(std::string(30'000, 'x'));
  std::uintmax_t largest = 0;
  for (Seq seq = 1; seq <= 3'000; ++seq) {
    store.append("s", seq, entry);
    largest = std::max(largest, fs::file_size(scratch / "tenon.db-wal"));
  }
  EXPECT_LT(largest, 50'000'000);
  EXPECT_EQ(number(store.database(), "SELECT count(*) FROM entries"), 3'000);
}

TEST_F(StoreTest, ADamagedFileIsNamedAndKept) {
  const std::string junk(5'000, 'j');
  scratch.write("tenon.db", junk);
  EXPECT_THAT([&] { const Store store(path); }, ThrowsMessage<Error>(HasSubstr("tenon.db is damaged")));
  EXPECT_EQ(scratch.read("tenon.db"), junk);
}

TEST_F(StoreTest, ALogThatIsBeingWrittenIsNotTakenForDamaged) {
  Store writer(path);
  for (Seq seq = 1; seq <= 3; ++seq) writer.append("s", seq, Note{"a", "text"});
  constexpr std::streamoff first_checksum = 48;  // A reader can see a frame from before, and the next from after.
  std::fstream(scratch / "tenon.db-wal", std::ios::in | std::ios::out).seekp(first_checksum).write("torn", 4);
  Store reader(path);
  EXPECT_EQ(log_of(reader, "s").size(), 3);
}

TEST_F(StoreTest, AStoreFromALaterReleaseIsRefused) {
  Store(path).database().run("PRAGMA user_version = 999");
  EXPECT_THAT([&] { const Store store(path); }, ThrowsMessage<Error>(HasSubstr("newer tenon")));
}

TEST_F(StoreTest, AMigrationIsTakenOnceAndWhollyOrNotAtAll) {
  Database database(path);
  std::vector<std::string_view> steps{"CREATE TABLE t (n); INSERT INTO t VALUES (1)", "UPDATE t SET n = n + 1; broken"};
  EXPECT_THROW(migrate(database, steps), Error);
  EXPECT_EQ(number(database, "PRAGMA user_version"), 1);
  EXPECT_EQ(number(database, "SELECT n FROM t"), 1);
  steps[1] = "UPDATE t SET n = n + 1";
  migrate(database, steps);
  migrate(database, steps);
  EXPECT_EQ(number(database, "SELECT n FROM t"), 2);
}

TEST(WarmUp, WritesNothing) {
  const test::Scratch folder;
  std::ignore = Store(folder / "tenon.db");
  Store store(folder / "tenon.db");
  warm_up(store);
  EXPECT_EQ(number(store.database(), "SELECT total_changes() > 0"), 1);
  EXPECT_EQ(number(store.database(), "SELECT (SELECT count(*) FROM sessions) + (SELECT count(*) FROM entries)"), 0);
  EXPECT_EQ(folder.read("tenon.db-wal"), "");
}

}  // namespace
}  // namespace tenon::storage
