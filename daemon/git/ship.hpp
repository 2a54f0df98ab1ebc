#pragma once

#include "tools/tool.hpp"

namespace tenon::git {

BOOST_DEFINE_ENUM_CLASS(Shipping, commit, pull_request, publish)

// What it does is one call of bash, so that the user approves the very command, and rules and hooks see it.
struct Ship {
  static constexpr std::string_view name = "ship";
  static constexpr std::string_view description =
      "Make a git commit, push the branch and open a GitHub pull request, or publish the project as a new GitHub "
      "repository. It refuses when keys or secret files would go in or out.";

  Shipping action = Shipping::commit;
  Arg<std::optional<std::string>, "The commit's subject, the pull request's title or the repository's description">
      title;
  std::optional<std::string> body;
  Arg<std::optional<std::vector<std::string>>, "Files and folders to commit. Without them, what is staged"> paths;
  Arg<std::optional<std::string>, "A new branch to make first"> branch;
  Arg<std::optional<std::string>, "The branch that the pull request is for, if not the main one"> base;
  std::optional<bool> draft;
  Arg<std::optional<std::string>, "NAME or OWNER/NAME to publish as; the folder's name by default"> repository;
  Arg<std::optional<bool>, "Publish for all to see. Only if the user says so"> make_public;

  tools::Intent intent() const;
  ToolResult run(tools::Context& context) const;
};
BOOST_DESCRIBE_STRUCT(Ship, (), (action, title, body, paths, branch, base, draft, repository, make_public))

}  // namespace tenon::git
