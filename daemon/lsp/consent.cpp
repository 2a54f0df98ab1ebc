#include "daemon/lsp/consent.hpp"

#include "daemon/config/jsonc.hpp"
#include "daemon/config/saving.hpp"
#include "daemon/lsp/servers.hpp"
#include "protocol/types/words.hpp"

namespace tenon::lsp {
namespace {

constexpr const char* consent_key = "run_code";

// The records of the projects where it came up, and which may so be newer than a turn's settings.
struct BroughtUp {
  std::mutex mutex;
  Files records;

  static BroughtUp& all() {
    static auto* const kept = new BroughtUp;
    return *kept;
  }
};

}  // namespace

Consent consent_in(const config::Config& config) {
  if (!config.sources) return Consent::refused;
  const config::Source& record = config.sources->record;
  if (was_brought_up(config) || holds(record.text, consent_key)) {
    const json::value now = config::Source::read(record.file).parsed();
    if (const Peek decided = Peek(now)[consent_key]) return decided.is_true() ? Consent::given : Consent::refused;
  }
  return Consent::open;
}

void save_consent(const Home& home, const fs::path& project, bool is_given) {
  config::change_record(home, project,
                        [&](std::string text) { return config::with_value(std::move(text), {consent_key}, is_given); });
  const auto sources = std::make_shared<const config::Sources>(config::read_sources(home, project));
  mark_brought_up({.sources = sources});
  if (!is_given) servers().stop_if([&](const Launch& launch) { return launch.consent == sources->record.file; });
}

bool was_brought_up(const config::Config& config) {
  const std::scoped_lock lock(BroughtUp::all().mutex);
  return BroughtUp::all().records.contains(config.sources->record.file);
}

void mark_brought_up(const config::Config& config) {
  const std::scoped_lock lock(BroughtUp::all().mutex);
  BroughtUp::all().records.insert(config.sources->record.file);
}

}  // namespace tenon::lsp
