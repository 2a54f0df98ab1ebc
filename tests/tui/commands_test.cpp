// The program sets up only the command that is named, so each one in the tables must be found by its name.
#include "clients/cli/command.hpp"
#include "window.hpp"

namespace tenon::test {
namespace {

TEST(Commands, EachIsFoundByItsNameWithItsHelp) {
  const Sandbox box;
  const cli::Commands all = cli::all_commands();
  ASSERT_THAT(all, SizeIs(testing::Gt(60)));
  for (const cli::Command& command : all) {
    SCOPED_TRACE(command.path);
    const Outcome help = box.tenon(asking_for_help(command.path));
    EXPECT_THAT(help, ExitsWith(0));
    EXPECT_THAT(help.out, AllOf(HasSubstr("tenon " + command.path + ' '), HasSubstr(command.help)));
    for (const cli::Parameter& parameter : command.parameters) EXPECT_THAT(help.out, HasSubstr(parameter.help));
    const std::string above = command.path.substr(0, command.path.find(' ') + 1);
    EXPECT_THAT(box.tenon(asking_for_help(above)).out, HasSubstr(command.help));
  }
  EXPECT_TRUE(fs::is_empty(box.home.path()));
}

}  // namespace
}  // namespace tenon::test
