#include "daemon/lsp/attendant.hpp"

#include <fmt/format.h>

#include "daemon/context/editors.hpp"
#include "daemon/log.hpp"
#include "daemon/lsp/access.hpp"
#include "daemon/lsp/consent.hpp"
#include "daemon/lsp/formatters.hpp"
#include "daemon/lsp/inspection.hpp"
#include "daemon/lsp/servers.hpp"
#include "daemon/session/from_worker.hpp"
#include "protocol/net/workers.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"

namespace tenon::lsp {
namespace {

constexpr std::size_t max_checked = 16;  // Files of one reply.
constexpr std::size_t max_others = 8;

bool checks_edits(const config::Config& config) {
  return settings_of(config).enabled && settings_of(config).after_edits;
}

}  // namespace

struct Unchecked::Edits {
  struct File {
    std::optional<std::string> before;
    std::unique_ptr<Examiner> of_editor;
    bool editor_checks = false;  // So no server need.
    bool has_changed = false;
  };
  std::map<fs::path, File> files;
};

Unchecked::Unchecked() = default;
Unchecked::~Unchecked() = default;

Attendant::Attendant(agent::CallHost& host, tools::Context& context)
    : host_(host), context_(context), unchecked_(host.rules.unchecked != nullptr ? *host.rules.unchecked : own_) {
  if (host.rules.config.format || !host.rules.config.formatters.empty())
    context.format = [&context](const fs::path& file, const std::string& text) {
      return formatted(context, file, text);
    };
}

// Or may come to, once the user has been asked.
bool Attendant::may_use_servers() const {
  const Consent consent = consent_in(host_.rules.config);
  if (consent != Consent::open) return consent == Consent::given;
  return !host_.rules.unattended && !was_brought_up(host_.rules.config);
}

void Attendant::prepare(const tools::Intent& intent) try {
  if (intent.kind != ToolKind::edit || !checks_edits(host_.rules.config)) return;
  const bool has_editors = !servers().editors->empty();
  if (!has_editors && !may_use_servers()) return;
  for (const std::string& path : intent.paths) {
    if (has_editors || kind_for(host_.rules.config, path)) note_earlier_state(context_.workspace.resolve(path));
  }
} catch (const std::exception& error) {
  log::warn("an edit goes unchecked: {}", error.what());
}

void Attendant::note_earlier_state(const fs::path& file) {
  if (!is_inside(file, context_.workspace.options().root)) return;
  const std::scoped_lock lock(unchecked_.mutex);
  if (!unchecked_.edits) unchecked_.edits = std::make_unique<Unchecked::Edits>();
  auto& files = unchecked_.edits->files;
  if (files.size() == max_checked || files.contains(file)) return;
  Unchecked::Edits::File& noted = files[file];
  if (kind_for(host_.rules.config, file)) noted.before = text_to_serve(context_.workspace, file);

  const Showing showing = editor_showing(host_.session, file);
  if (showing.editor != nullptr) noted.of_editor = examiner_of(showing.editor, context_.workspace, {file});
  noted.editor_checks = showing.checks_it;
}

// With the lock. Of a call that names only a folder, the earlier text is the diff's, unless that has only a part.
void Attendant::note_change(const FileDiff& diff) {
  const fs::path file = diff.path;
  if (unchecked_.edits && unchecked_.edits->files.contains(file)) {
    unchecked_.edits->files[file].has_changed = true;
    return;
  }
  const config::Config& config = host_.rules.config;
  if (!checks_edits(config) || !may_use_servers() || !kind_for(config, file)) return;
  if (!unchecked_.edits) unchecked_.edits = std::make_unique<Unchecked::Edits>();
  if (unchecked_.edits->files.size() < max_checked && is_inside(file, context_.workspace.options().root) &&
      text_to_serve(context_.workspace, file) == diff.new_text) {
    unchecked_.edits->files[file] = {.before = diff.old_text, .has_changed = true};
  }
}

void Attendant::follow_up(const tools::Intent& intent, ToolResult& result) try {
  if (intent.kind == ToolKind::read) warm_up(result);
  if (intent.kind != ToolKind::edit) return;
  std::unique_lock lock(unchecked_.mutex);
  unchecked_.to_come.erase(host_.call.id);
  for (const FileDiff& diff : result.diffs) note_change(diff);
  const std::unique_ptr<Unchecked::Edits> edits = unchecked_.to_come.empty() ? std::move(unchecked_.edits) : nullptr;
  lock.unlock();

  bring_up_consent(result);
  if (std::string errors = edits ? check(*edits) : ""; !errors.empty())
    result.content.emplace_back(Text{to_utf8(std::move(errors))});
} catch (const std::exception& error) {
  log::warn("a call went without its language server: {}", summary(error.what(), 60));
}

// Only the mode "ask" stops for it. Who chose another does not expect an edit to wait for them.
void Attendant::bring_up_consent(const ToolResult& result) {
  const config::Config& config = host_.rules.config;
  if (result.diffs.empty() || host_.rules.unattended || consent_in(config) != Consent::open || was_brought_up(config))
    return;
  const fs::path file = result.diffs[0].path;
  const std::optional<Kind> kind = checks_edits(config) ? kind_for(config, file) : std::nullopt;
  if ((!kind && !context_.format) || !is_inside(file, context_.workspace.options().root)) return;
  const Access access(context_);
  const std::string program = kind && access.is_installed(*kind) ? kind->name : formatter_name(context_, file);
  if (program.empty()) return;
  const bool asks = session::on_loop([&] {
    session::Session& session = host_.session;
    if (session.audience.empty() || session.family.parent) return false;
    if (session::rights_of(session)["mode"] == "ask") return true;
    mark_brought_up(config);
    session.notify(fmt::format("{} could check edits here. If you trust this project, /lsp on lets it run.", program));
    return false;
  });
  if (asks) access.obtain_consent(program);
}

// So that the server knows a file's errors by the time that the model edits it.
void Attendant::warm_up(const ToolResult& result) {
  const config::Config& config = host_.rules.config;
  if (result.seen.empty() || !checks_edits(config) || consent_in(config) != Consent::given) return;
  for (const SeenFile& seen : result.seen) {
    const fs::path file = seen.path;
    const std::optional<Kind> kind = kind_for(config, file);
    if (!kind || !is_inside(file, context_.workspace.options().root)) continue;
    if (editor_showing(host_.session, file).checks_it) continue;
    const std::shared_ptr<Server> server = Access(context_).start(*kind);
    if (!server) continue;
    net::run_on_worker([server, file] {
      try {
        if (const std::shared_ptr<void> turn = server->take_turn({}); !server->has_open(file))
          server->show_current(file);
        server->diagnose(file, {});
      } catch (const std::exception&) {
        return;  // Who needs it will be told why.
      }
    });
  }
}

std::string Attendant::check(Unchecked::Edits& edits) {
  const config::Config& config = host_.rules.config;
  const std::chrono::milliseconds patience(std::max(settings_of(config).wait_ms, 0));
  std::erase_if(edits.files, [](const auto& each) { return !each.second.has_changed; });
  std::vector<std::shared_ptr<Inspection>> begun;
  const auto begin = [&](const std::string& key, std::unique_ptr<Examiner> examiner, bool waits) {
    begun.push_back(Inspection::of(host_.session.id(), key));
    begun.back()->submit(std::move(examiner), waits ? patience : std::chrono::milliseconds());
  };

  for (const Kind& kind : consent_in(config) == Consent::given ? kinds_of(config) : std::vector<Kind>()) {
    std::map<fs::path, std::optional<std::string>> before;
    for (auto& [file, noted] : edits.files) {
      if (!noted.editor_checks && kind.serves(file)) before[file] = noted.before;
    }
    std::shared_ptr<Server> server;
    try {
      if (!before.empty()) server = Access(context_).start(kind);
    } catch (const Error& error) {
      session::on_loop([&] { host_.session.notify(summary(error.what(), 400)); });
    }
    if (!server) continue;
    std::erase_if(edits.files, [&](const auto& each) { return before.contains(each.first); });
    Files others;
    for (const fs::path& file : server->open_files()) {
      if (others.size() < max_others && !before.contains(file) && host_.may_read(file)) others.insert(file);
    }
    begin(kind.name, examiner_of(std::move(server), std::move(before), std::move(others)), true);
  }
  for (auto& [file, noted] : edits.files) {
    if (noted.of_editor) begin(file, std::move(noted.of_editor), noted.editor_checks);
  }

  std::string errors;
  for (const std::shared_ptr<Inspection>& inspection : begun) {
    if (const std::string found = inspection->collect(context_.stop); !found.empty())
      errors += (errors.empty() ? "" : "\n") + found;
  }
  return errors;
}

}  // namespace tenon::lsp
