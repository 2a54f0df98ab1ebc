#include "daemon/git/ship.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "daemon/agent/own_call.hpp"
#include "daemon/git/branches.hpp"
#include "daemon/git/inspection.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/shell/exposure.hpp"
#include "tools/workspace/workspace.hpp"

namespace tenon::git {
namespace {

// Those of the providers, and the values of variables such as GH_TOKEN.
std::vector<std::string> own_keys(const session::Session& session) {
  session::Secrets secrets = session.secrets;
  for (const auto& [name, value] : session.origin->environment) {
    const bool is_key = !value.starts_with('/') && !holds_any(value, " :") && !holds(name, "PUBLIC");
    if (is_key && tools::is_secret_variable(name, value)) secrets.add({value});
  }
  return secrets.all();
}

class Shipment {
 public:
  Shipment(const Ship& call, tools::Context& context)
      : call_(call),
        context_(context),
        host_(agent::CallHost::of(context)),
        git_(context.runner, project_, context.stop) {
    if (top_.empty())
      throw Error("This folder is in no git repository. `git init`, run outside the sandbox, makes one.");
    branch_ = current_branch(git_);
  }

  ToolResult carry_out() {
    if (call_.action != Shipping::commit) {
      tools::require_program(context_.runner, "gh", "gh");
      if (!is_commit(git_, "HEAD")) throw Error("There is no commit yet. Commit first.");
    }
    add_new_branch();
    if (call_.action == Shipping::commit) add_commit();
    if (call_.action == Shipping::pull_request) add_pull_request();
    if (call_.action == Shipping::publish) add_publishing();
    const std::string command = fmt::to_string(fmt::join(steps_, " && "));
    inspect(command);
    const auto inspected = [&](const auto& run, tools::Context& context) {
      inspect(command);  // Again, as the user may have taken hours to answer.
      return run(context);
    };
    const json::object arguments{{"command", command}, {"outside", true}, {"timeout", 900}};
    ToolResult result = agent::run_own_call(host_.session, host_.rules, "bash", arguments, inspected);
    return {.status = result.status, .content = std::move(result.content)};
  }

 private:
  void add_new_branch() {
    const std::string name = call_.branch->value_or("");
    if (name.empty() || name == branch_) return;
    if (git_.ask({"check-ref-format", "--branch", name}) != name) throw BadInput("branch: git takes no such name");
    steps_.push_back("git switch -c " + shell_word(name));
    branch_ = name;
  }

  void add_commit() {
    std::string named;
    for (const std::string& path : call_.paths->value_or(std::vector<std::string>())) {
      const std::string name = context_.workspace.display(context_.workspace.absolute(path).lexically_normal());
      const std::string& spec = specs_.emplace_back(holds_any(name, "*?[\\:") ? ":(literal)" + name : name);
      named += ' ' + shell_word(spec);
    }
    std::string fresh;  // Git refuses to add a path that has already been removed.
    for (const std::string& spec : specs_) {
      if (!git_.run({"ls-files", "--others", "--exclude-standard", "--", spec}).empty())
        fresh += ' ' + shell_word(spec);
    }
    if (!fresh.empty()) steps_.push_back("git add --" + fresh);
    steps_.push_back(fmt::format("git commit -m {}{}{}{}", shell_word(title_),
                                 body_.empty() ? "" : " -m " + shell_word(body_), named.empty() ? "" : " --", named));
  }

  // The whole refspec, or settings such as push.default could send it to the main branch.
  void add_push(const std::string& remote) {
    steps_.push_back(fmt::format("git push -u {} {}", shell_word(remote), shell_word("HEAD:refs/heads/" + branch_)));
  }

  void add_pull_request() {
    const std::string remote = push_remote(git_), line = main_line(git_), given = call_.base->value_or("");
    if (remote.empty()) throw Error("The repository has no remote to push to. The action publish makes one.");
    const std::string main = line.substr(line.find('/') + 1), base = given.empty() ? main : given;
    if (base.empty()) throw Error("tenon cannot tell which the main branch is. Give base.");
    if (branch_.empty() || branch_ == base || branch_ == main)
      throw Error("A pull request needs a branch of its own. Give branch, a short name for the change.");
    const std::string start = given.empty() ? line : remote + '/' + given;
    if (git_.ask({"rev-list", "--count", "--end-of-options", start + "..HEAD"}) == "0")
      throw Error(fmt::format("There is no commit that {} lacks. Commit first.", start));
    outgoing_ = {"HEAD", "--not", "--remotes=" + remote};
    add_push(remote);
    // With a fork beside it, gh finds out whose branch it is.
    steps_.push_back(fmt::format("gh pr create --base {}{}{} --title {} --body {}", shell_word(base),
                                 remotes_of(git_).size() == 1 ? " --head " + shell_word(branch_) : "",
                                 call_.draft.value_or(false) ? " --draft" : "", shell_word(title_), shell_word(body_)));
  }

  void add_publishing() {
    if (top_ != project_)
      throw Error(
          fmt::format("This folder is only a part of the repository in {}, all of which would go out.", top_.native()));
    if (std::ranges::count(remotes_of(git_), "origin") > 0)
      throw Error("It is published already: it has the remote origin.");
    if (branch_.empty()) throw Error("No branch is checked out. Give branch.");
    const std::string given = call_.repository->value_or(""), name = given.empty() ? top_.filename().native() : given;
    if (name.starts_with('-') || !holds_only(name, std::string(name_characters) + "./-"))
      throw BadInput("repository: expected a name of letters, digits, dots and hyphens");
    outgoing_ = {"HEAD"};
    steps_.push_back(fmt::format("gh repo create {} {} --source . --remote origin{}", name,
                                 call_.make_public->value_or(false) ? "--public" : "--private",
                                 title_.empty() ? "" : " --description " + shell_word(title_)));
    add_push("origin");
  }

  void inspect(const std::string& command) const {
    const auto is_withheld = [&](const std::string& path) {
      return is_inside(top_ / path, project_) && !host_.may_read(top_ / path);
    };
    Inspection inspection(git_, top_, session::on_loop([&] { return own_keys(host_.session); }), is_withheld);
    inspection.add_text(title_ + '\n' + body_, "the title or body");
    if (!outgoing_.empty()) {
      inspection.add_commits(outgoing_);
    } else if (specs_.empty()) {
      inspection.add_staged();
    } else {
      inspection.add_files(specs_);
    }
    if (inspection.findings().empty()) return;
    throw Error(fmt::format(
        "Refused, and nothing was {}:\n- {}\n{} Tell the user, and do not try it in another way. If none of these is "
        "secret, they can type: /run {}",
        outgoing_.empty() ? "committed" : "sent", fmt::join(inspection.findings(), "\n- "),
        outgoing_.empty() ? "Leave those out."
                          : "A later commit that removes them is not enough, as the history goes too.",
        command));
  }

  const Ship& call_;
  tools::Context& context_;
  const agent::CallHost& host_;
  fs::path project_ = context_.workspace.options().root;
  fs::path top_ = tools::work_tree_of(project_);
  tools::Git git_;
  std::string title_ = call_.title->value_or(""), body_ = call_.body.value_or("");
  std::string branch_;
  std::vector<std::string> steps_;
  std::vector<std::string> specs_;     // Of the files to commit.
  std::vector<std::string> outgoing_;  // The revisions that are pushed.
};

}  // namespace

tools::Intent Ship::intent() const {
  const std::string words = summary(title->value_or(""), 100);
  if (action == Shipping::publish) return {ToolKind::other, "Publish the repository"};
  if (words.empty()) throw BadInput("title is missing");
  return {ToolKind::other, (action == Shipping::commit ? "Commit: " : "Open a pull request: ") + words};
}

ToolResult Ship::run(tools::Context& context) const { return Shipment(*this, context).carry_out(); }

}  // namespace tenon::git
