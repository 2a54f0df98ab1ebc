#include "daemon/context/editors.hpp"
#include "daemon/lsp/inspection.hpp"
#include "daemon/lsp/servers.hpp"
#include "daemon/session/from_worker.hpp"

namespace tenon::lsp {
namespace {

class ServerExaminer final : public Examiner {
 public:
  ServerExaminer(std::shared_ptr<Server> server, std::map<fs::path, std::optional<std::string>> before, Files others)
      : server_(std::move(server)), before_(std::move(before)), others_(std::move(others)) {
    name = server_->launch.kind.name;
    project = server_->launch.files.root;
    for (const auto& [file, text] : before_) edited.insert(file);
  }

  void begin(Known& known) override {
    const std::shared_ptr<void> turn = server_->take_turn({});
    for (const fs::path& file : server_->catch_up(edited)) others_.erase(file);
    std::erase_if(before_, [&](const auto& each) { return known.contains(each.first); });
    for (const auto& [file, text] : before_) {
      if (text) server_->show(file, *text);
    }
    for (const auto& [file, text] : before_) {
      if (text) server_->diagnose(file, {});
      known[file] = text ? server_->problems(file) : Problems();
    }
    for (const fs::path& file : others_) {
      if (known.contains(file)) continue;
      server_->check_again(file);  // What a command has broken is not this edit's doing.
      if (server_->answers_for_problems()) server_->diagnose(file, {});
      if (server_->is_diagnosed(file)) known[file] = server_->problems(file);
    }
    server_->catch_up();
    for (const fs::path& file : edited) server_->show_current(file);
    for (const fs::path& file : others_) server_->check_again(file);
    changes_ = server_->changes();
  }

  // Whether a server that sends problems will have anything to say of the other files, nobody knows.
  void await(const fs::path& file, bool is_edited, const std::stop_token& stop) override {
    if (is_edited || server_->answers_for_problems()) server_->diagnose(file, stop);
  }

  // What it says after a further change may be another's doing.
  bool await_more(Clock::time_point deadline, const std::stop_token& stop) override {
    return server_->await_problems(heard_, deadline, stop) && server_->changes() == changes_;
  }

  Problems problems(const fs::path& file) override {
    return server_->is_diagnosed(file) ? server_->problems(file) : Problems();
  }

 private:
  const std::shared_ptr<Server> server_;
  std::map<fs::path, std::optional<std::string>> before_;
  Files others_;
  std::uint64_t changes_ = 0, heard_ = 0;
};

class EditorExaminer final : public Examiner {
 public:
  EditorExaminer(const void* editor, const tools::Workspace& workspace, const Files& files)
      : editor_(editor), workspace_(workspace.options()) {
    name = "the user's editor";
    project = workspace.options().root;
    edited = files;
    for (const fs::path& file : files) {
      before_[file] = problems(file);
      reports_[file] = editors_.findings(editor_, file).report;
    }
  }

  void begin(Known& known) override {
    known.merge(before_);
    for (const fs::path& file : edited) texts_[file] = text_to_serve(workspace_, file);
  }

  // An editor need say nothing if the problems are the same.
  void await(const fs::path& file, bool /*is_edited*/, const std::stop_token& stop) override {
    const Clock::time_point deadline = Clock::now() + std::chrono::seconds(10);
    const auto last = reports_.find(file);
    while (last != reports_.end() && editors_.findings(editor_, file).report == last->second &&
           await_report(deadline, stop))
      continue;
  }

  // What it says once the user types is of their work.
  bool await_more(Clock::time_point deadline, const std::stop_token& stop) override {
    return await_report(deadline, stop) && is_as_edited();
  }

  Problems problems(const fs::path& file) override {
    const std::string text = text_to_serve(workspace_, file).value_or("");
    if (const auto left = texts_.find(file); left != texts_.end() && left->second != text) return {};
    const Positions positions(text);
    Problems problems;
    for (const method::Diagnostic& each : editors_.findings(editor_, file).diagnostics)
      problems.push_back(make_problem(each.line, each.severity == method::Severity::error, each.message, positions));
    return problems;
  }

 private:
  bool await_report(Clock::time_point deadline, const std::stop_token& stop) {
    const std::uint64_t last = editors_.await_report(heard_, deadline, stop);
    return std::exchange(heard_, last) != last && Clock::now() < deadline;
  }

  bool is_as_edited() const {
    return std::ranges::all_of(texts_,
                               [&](const auto& each) { return text_to_serve(workspace_, each.first) == each.second; });
  }

  context::Editors& editors_ = *servers().editors;
  const void* editor_;
  const tools::Workspace workspace_;
  Known before_;
  std::map<fs::path, std::uint64_t> reports_;
  std::map<fs::path, std::optional<std::string>> texts_;  // As the edit left them.
  std::uint64_t heard_ = 0;
};

}  // namespace

std::unique_ptr<Examiner> examiner_of(std::shared_ptr<Server> server,
                                      std::map<fs::path, std::optional<std::string>> before, Files others) {
  return std::make_unique<ServerExaminer>(std::move(server), std::move(before), std::move(others));
}

Showing editor_showing(session::Session& session, const fs::path& file) {
  context::Editors& editors = *servers().editors;
  if (editors.empty()) return {};
  const void* editor = session::on_loop([&] { return editors.showing(session::root_of(session).id(), file); });
  return {editor, editors.findings(editor, file).checks_such_files};
}

std::unique_ptr<Examiner> examiner_of(const void* editor, const tools::Workspace& workspace, const Files& files) {
  return std::make_unique<EditorExaminer>(editor, workspace, files);
}

}  // namespace tenon::lsp
