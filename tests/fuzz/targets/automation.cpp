#include "daemon/automation/batch_file.hpp"
#include "daemon/automation/cron.hpp"
#include "tests/fuzz/targets/target.hpp"

namespace tenon::fuzz {
namespace {

void cron_expressions(std::string_view input) {
  const auto [when, zone] = fields<2>(input);
  const auto cron = unless_refused<BadInput>([&] { return automation::Cron(as_text(when), as_text(zone)); });
  if (!cron) return;
  const std::int64_t start = 1'901'100'000 + static_cast<std::int64_t>(std::hash<std::string>()(when) % 40'000'000);
  const std::optional<std::int64_t> next = cron->next(start);
  require(next > start, "what is taken comes again");
  require(cron->next(*next - 1) == next && cron->next(*next) > next, "each time comes once");
}

void batch_files(std::string_view input) {
  const auto [text, pattern] = fields<2>(input);
  method::RunBatch request;
  if (!pattern.empty()) request.prompt = as_text(pattern);
  const auto keys_in = [&](std::vector<std::string> parts) {
    std::size_t given = 0;
    std::string keys;
    automation::BatchReader reader([&] { return given < parts.size() ? parts[given++] : ""; }, request);
    while (const auto item = reader.next()) {
      require(is_utf8(item->problem.value_or(item->prompt)), "an item is text");
      require(item->problem || !trim(item->prompt).empty(), "an item has a prompt or a problem");
      keys += std::to_string(item->line) + item->key();
    }
    return keys;
  };
  require(keys_in({text}) == keys_in(pieces(text)), "it does not matter how the file arrives");
}

}  // namespace

Targets automation_targets() {
  return {
      {"cron", cron_expressions, {"*/15 2,4-8/2 1-15 jan-mar mon-sun¦Europe/Berlin", "@daily¦UTC", "0 0 29 2 */7¦UTC"}},
      {"batch",
       batch_files,
       {"\xEF\xBB\xBFone\r\n\r\n/two\rthree¦Do {} {", "{\"id\": 1, \"prompt\": \"a\"}\n[]\n{\"mode\": 1}",
        "{\"a\": [1], \"b\": \"\\ud83d\"}\n¦{a} {b} {c"}},
  };
}

}  // namespace tenon::fuzz
