#include "daemon/extensions/plans.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/agent/instructions.hpp"
#include "daemon/config/config.hpp"
#include "daemon/extensions/catalogue.hpp"
#include "daemon/extensions/filling.hpp"
#include "daemon/extensions/front_matter.hpp"
#include "daemon/extensions/shelf.hpp"
#include "daemon/extensions/steps.hpp"
#include "daemon/policy/disk.hpp"
#include "daemon/policy/settings.hpp"
#include "daemon/session/from_worker.hpp"
#include "daemon/session/steering.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"
#include "tools/files/buffers.hpp"
#include "tools/files/plan.hpp"

namespace tenon::extensions {
namespace {

constexpr std::string_view plans_folder = ".tenon/plans";
constexpr std::size_t max_steps_size = 32'000;

// The plans of a session's project. It is made on the loop, and used on a worker.
class PlanFiles {
 public:
  PlanFiles(const session::Session& session, const Home& home)
      : home_(home),
        workspace_(session.workspace().options()),
        settings_(session.state().settings),
        environment_(session.origin ? session.origin->environment : Environment()) {}

  // As the user sees it, with LF. Throws Error.
  std::string read(const std::string& file) {
    const fs::path path = workspace_.absolute(file);
    if (workspace_.resolve(file) != path) throw Error("it is a link");
    const tools::Current current = tools::load_current(workspace_, path);
    if (current.kind != tools::Loaded::Kind::file) throw Error("there is no such file");
    workspace_.remember({path, fingerprint(current.bytes)});
    return markdown_in(workspace_, path, current.bytes);
  }

  // False if the mode allows no change for now. Throws Error if a rule is against it.
  bool write(const std::string& file, const std::string& text) {
    const policy::Ruling ruling = judge(policy::Access::edit, file);
    if (ruling.verdict != policy::Verdict::allow && ruling.cause != policy::Cause::mode) throw Error(ruling.why);
    if (ruling.verdict == policy::Verdict::refuse) return false;
    {
      tools::Plan change(workspace_, {file});
      change.file(0).replace_all(text);
      change.carry_out("");
    }
    tools::buffers().files_changed();
    return true;
  }

  policy::Ruling judge(policy::Access access, const std::string& file) const {
    const fs::path& project = workspace_.options().root;
    return policy::make_policy(config::load(home_, project, settings_.profile, environment_), settings_, home_, project,
                               environment_)
        .judge_file(access, workspace_.absolute(file), workspace_.resolve(file));
  }

  std::string free_name(std::string_view title) const {
    std::string name;
    for (const char c : lowercase(head(title, 48))) {
      const bool is_letter = holds(name_characters, {&c, 1}) || static_cast<unsigned char>(c) > 127;
      if (is_letter || (!name.empty() && !name.ends_with('-'))) name += is_letter ? c : '-';
    }
    if (name.ends_with('-')) name.pop_back();
    for (int n = 1;; ++n) {
      std::string file =
          fmt::format("{}/{}{}.md", plans_folder, name.empty() ? "plan" : name, n == 1 ? "" : fmt::format("-{}", n));
      if (!policy::disk::exists(workspace_.absolute(file))) return file;
    }
  }

  std::string list(const std::string& followed) {
    std::string text;
    for (const fs::path& path : policy::disk::matching(workspace_.absolute(plans_folder), "*.md")) {
      const std::string file = fmt::format("{}/{}", plans_folder, path.filename().native());
      std::string state;
      try {
        const Steps steps = steps_in(read(file));
        state = fmt::format("{} of {} steps done", std::ranges::count(steps, TodoStatus::completed, &Todo::status),
                            steps.size());
      } catch (const Error& error) {
        state = error.what();
      }
      text += fmt::format("- {}: {}{}\n", path.stem().native(), state, file == followed ? " (followed)" : "");
    }
    return text.empty() ? "There is no plan in .tenon/plans. The agent `plan` writes them." : text;
  }

 private:
  const Home& home_;
  tools::Workspace workspace_;
  policy::SessionSettings settings_;
  Environment environment_;
};

void follow(session::Session& session, const std::string& file, const Steps& steps) {
  for (const Setting& setting : {Setting{"plan", file}, Setting{"plan_steps", step_lines(steps)}}) {
    if (session.state().setting(setting.name) != setting.value) session.append(setting);
  }
}

Steps steps_to_follow(std::string_view document) {
  Steps steps = steps_in(document);
  if (steps.empty()) throw Error("it has no steps, which are lines such as \"- [ ] Add the column\"");
  if (step_lines(steps).size() > max_steps_size) throw Error("its steps are too long for a to-do list");
  return steps;
}

}  // namespace

std::string save_plan(session::Session& session, const agent::CallRules& rules, std::string_view plan,
                      const std::vector<Todo>& steps) {
  std::string_view rest = trim(plan);
  std::string_view title = take_line(rest);
  title = trim(title.substr(std::min(title.find_first_not_of("# "), title.size())));
  constexpr std::size_t longest_title = 100;
  Placeholders placeholders;
  placeholders.set_variable("title", summary(title, longest_title));
  placeholders.set_variable("plan", std::string(trim(title.size() > longest_title ? plan : rest)));
  placeholders.set_variable("steps", std::string(trim(step_lines(steps))));
  placeholders.set_variable("date", agent::date_today());
  std::string text = placeholders.fill(rules.catalogue->templates.at("plan"));
  if (step_lines(steps_in(text)) != step_lines(steps) && !holds(text, trim(step_lines(steps))))
    text += "\n## Steps\n\n" + step_lines(steps);

  const auto files = session::on_loop([&] { return std::make_shared<PlanFiles>(session, rules.home); });
  std::string file = files->free_name(title);
  if (!files->write(file, text)) throw Error("the mode allows no change");
  session::on_loop([&] { follow(session, steps.empty() ? "" : file, steps); });
  return file;
}

net::Task<> keep_plan_in_step(std::shared_ptr<session::Session> session, const Home& home) {
  try {
    co_await keep_plan_in_step(*session, home);
  } catch (const std::exception& error) {  // Nobody awaits it.
    session->notify(to_utf8(error.what()));
  }
}

net::Task<> keep_plan_in_step(session::Session& session, const Home& home) {
  const session::State& state = session.state();
  const std::string file = state.setting("plan");
  if (file.empty()) co_return;
  const std::string listed = step_lines(state.todos);
  const Steps base = steps_in(state.setting("plan_steps")), todos = steps_in(listed);
  try {
    if (std::ranges::find_first_of(todos, base, {}, &Todo::content, &Todo::content) == todos.end())
      throw Error("the list has none of its steps");
    PlanFiles files(session, home);
    const std::optional<Steps> merged = co_await net::offload([&]() -> std::optional<Steps> {
      const std::string text = files.read(file);
      const Steps written = steps_to_follow(text);
      Steps both = merged_steps(base, written, todos);
      if (step_lines(both) == step_lines(written) || files.write(file, with_steps(text, both))) return both;
      return std::nullopt;
    });
    if (!merged || state.setting("plan") != file || step_lines(state.todos) != listed) co_return;
    if (step_lines(*merged) != listed) session::set_todos(session, *merged);
    follow(session, file, *merged);
  } catch (const Error& error) {
    follow(session, "", {});
    session.notify(to_utf8(fmt::format("The to-do list no longer follows {}: {}", file, error.what())));
  }
}

net::Task<std::string> choose_plan(session::Session& session, const Home& home, std::string name) {
  co_await keep_plan_in_step(session, home);
  if (name == "off") {
    follow(session, "", {});
    co_return "The to-do list follows no plan.";
  }
  PlanFiles files(session, home);
  if (name.empty())
    co_return co_await net::offload([&, file = session.state().setting("plan")] { return files.list(file); });

  const std::string file =
      fmt::format("{}/{}{}", plans_folder, fs::path(name).filename().native(), name.ends_with(".md") ? "" : ".md");
  const Steps steps = co_await net::offload([&] {
    try {
      if (const auto ruling = files.judge(policy::Access::read, file); ruling.verdict != policy::Verdict::allow)
        throw Error(ruling.why);
      return steps_to_follow(files.read(file));
    } catch (const Error& error) {
      throw BadInput(fmt::format("{}: {}", file, error.what()));
    }
  });
  session::set_todos(session, steps);
  follow(session, file, steps);
  session.inform({"plan", fmt::format("Those are the steps of the plan in {}, which tenon keeps up to date.", file)});
  co_return fmt::format("The to-do list follows {}.\n\n{}", file, session::todo_lines(steps));
}

}  // namespace tenon::extensions
