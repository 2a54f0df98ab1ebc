// What the next daemon makes of a killed edit, when the user has been at the files in between.
#include "tools/workspace/journal.hpp"

#include "soak.hpp"

namespace tenon::test {
namespace {

class KilledEdit : public testing::Test {
 protected:
  KilledEdit() {
    tools::Journal::open_folder(home / "live");
    const std::array<tools::FileChange, 3> changes{{{project / "a", "old a", "new a"},
                                                    {project / "b", "old b", "newer, longer b"},
                                                    {project / "c", "old c", std::nullopt}}};
    for (const tools::FileChange& change : changes) project.write(change.path, change.before.value_or(""));
    fs::permissions(project / "c", fs::perms::owner_all);
    tools::Journal journal(changes);
    journal.add_contents();
    fs::copy(home / "live", home / "left");
  }

  // An empty text stands for no file.
  std::vector<std::string> mended(const Tree& files) const {
    for (const auto& [name, text] : files) {
      fs::remove(project / name);
      if (!text.empty()) project.write(name, text);
    }
    EXPECT_THAT(tools::Journal::open_folder(home / "left"), IsEmpty());
    EXPECT_TRUE(fs::is_empty(home / "left"));
    std::vector<std::string> texts;
    for (const char* name : {"a", "b", "c"}) texts.push_back(read_file(project / name, 100).value_or(""));
    return texts;
  }

  Scratch home, project;
};

TEST_F(KilledEdit, IsTakenBackWithWhatItRemoved) {
  EXPECT_THAT(mended({{"a", "new a"}, {"b", "newer, l"}, {"c", ""}}), ElementsAre("old a", "old b", "old c"));
  EXPECT_EQ(fs::status(project / "c").permissions(), fs::perms::owner_all);
}

TEST_F(KilledEdit, StaysIfItWasComplete) {
  EXPECT_THAT(mended({{"a", "new a"}, {"b", "newer, longer b"}, {"c", ""}}),
              ElementsAre("new a", "newer, longer b", ""));
}

TEST_F(KilledEdit, OnWhichTheUserHasBuiltLosesOnlyItsHalfWrittenFile) {
  EXPECT_THAT(mended({{"a", "new a"}, {"b", "new b"}, {"c", "mine"}}), ElementsAre("new a", "old b", "mine"));
}

}  // namespace
}  // namespace tenon::test
