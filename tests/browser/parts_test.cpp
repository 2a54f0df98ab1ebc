#include <random>

#include <gmock/gmock.h>

#include "daemon/browser/keys.hpp"
#include "daemon/browser/likeness.hpp"
#include "daemon/browser/place.hpp"
#include "protocol/types/error.hpp"

namespace tenon::browser {
namespace {

using Elements = std::vector<Element>;

std::vector<int> refs_for(const Elements& before, const Elements& now, std::size_t wanted = 0) {
  std::vector<int> refs;
  for (const Element* each : find_again(before.at(wanted), before, now)) refs.push_back(each->ref);
  return refs;
}

TEST(Likeness, AControlIsFoundByWhatStaysOfIt) {
  const std::vector second{2};
  EXPECT_EQ(refs_for({{1, "button", "Save"}}, {{3, "link", "Save"}, {2, "button", "SAVE", "save"}}), second);
  EXPECT_EQ(refs_for({{1, "button", "Basket (1)", "basket"}}, {{2, "button", "Basket (2)", "basket"}}), second);
  EXPECT_EQ(refs_for({{1, "button", "Edit", "", "Milk", true}},
                     {{3, "button", "Edit", "", "Eggs", true}, {2, "button", "Edit", "", "Milk done", true}}),
            second);
  EXPECT_EQ(refs_for({{2, "button", "Stop", "", "Build 7 running for 3 s", true}},
                     {{2, "button", "Stop", "", "Build 7 running for 4 s", true}}),
            second);
}

TEST(Likeness, WhatOnlyLooksSimilarIsNot) {
  using testing::IsEmpty;
  EXPECT_THAT(refs_for({{1, "button", "Delete"}}, {{2, "button", "Delete all"}}), IsEmpty());
  EXPECT_THAT(refs_for({{1, "button", "Follow", "f"}}, {{1, "button", "Unfollow", "f"}}), IsEmpty());
  EXPECT_THAT(refs_for({{1, "button", "Pay", "", "Invoice 1001 of March is open"}},
                       {{2, "button", "Pay", "", "Invoice 1002 of March is open"}}),
              IsEmpty());
  EXPECT_THAT(refs_for({{1, "button", "Pay", "pay", "", false, "/a"}}, {{2, "button", "Pay", "pay", "", false, "/b"}}),
              IsEmpty());
  EXPECT_THAT(refs_for({{1, "button", "Go"}, {2, "button", "Go"}}, {{3, "button", "Go"}}), IsEmpty());
  EXPECT_THAT(refs_for({{1, "button", "Go"}}, {{2, "button", "Go"}, {3, "button", "Go"}}), testing::SizeIs(2));
}

// Rows are dropped and shuffled, in new nodes or in the old ones. Their words overlap heavily.
TEST(Likeness, NoRowsButtonIsTakenForAnothers) {
  std::mt19937 random(1);  // NOLINT(cert-msc51-cpp)
  for (int round = 0; round < 300; ++round) {
    Elements before;
    for (int words = 1; words < 32; ++words) {
      std::string text = "order";
      for (int bit = 0; bit < 5; ++bit) text += (words >> bit & 1) != 0 ? " w" + std::to_string(bit) : "";
      if (random() % 4 == 0 || words == 1) before.push_back({words, "button", "Delete", "", text, true});
    }
    Elements now = before;
    std::ranges::shuffle(now, random);
    now.resize(random() % (now.size() + 1));
    for (std::size_t n = 0; n < now.size(); ++n) now[n].ref = before[n].ref + (round % 2) * 100;
    for (const Element& wanted : before) {
      const std::vector<const Element*> found = find_again(wanted, before, now);
      const auto truth = std::ranges::find(now, wanted.around, &Element::around);
      ASSERT_EQ(found.size() == 1 ? found[0] : nullptr, truth == now.end() ? nullptr : &*truth)
          << round << wanted.around;
    }
  }
}

TEST(Places, AnAddressIsTakenAsPeopleWriteIt) {
  EXPECT_EQ(as_url(" localhost:3000/a "), "http://localhost:3000/a");
  EXPECT_EQ(as_url("example.com/a.html"), "https://example.com/a.html");
  for (const char* path : {"index.html", "./a.b", "site/a.html", "/tmp/a:1", "~/a"})
    EXPECT_EQ(as_url(path), "") << path;
  EXPECT_EQ(place_of("HTTPS://user@Example.com/a|b?c[]=%"), (Place{"example.com", 443}));
  EXPECT_EQ(place_of("http://[::1]:81").authority(), "[::1]:81");
  EXPECT_EQ(place_of(file_url("/a b/#%41?.html") + "#top").file, "/a b/#%41?.html");
  for (const char* bad : {"javascript:1", "http://", "file://host/a", "file:///a%00", "http", ""})
    EXPECT_THROW(place_of(bad), BadInput) << bad;
}

TEST(Keys, AreAtMost500) {
  std::string keys;
  for (int n = 0; n < 500; ++n) keys += "a ";
  EXPECT_EQ(key_events(keys).size(), 1'000U);
  EXPECT_THROW(key_events(keys + 'a'), BadInput);
}

TEST(Keys, AChordIsHeldAndLetGoInReverse) {
  std::string all;
  for (const json::object& event : key_events("ctrl++ Shift+a"))
    all += serialize(json::array{event.at("key"), event.at("modifiers"), event.contains("text")});
  EXPECT_EQ(all, R"(["Control",2,false]["+",2,false]["+",2,false]["Control",0,false])"
                 R"(["Shift",8,false]["A",8,true]["A",8,false]["Shift",0,false])");
}

}  // namespace
}  // namespace tenon::browser
