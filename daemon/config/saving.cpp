#include "daemon/config/saving.hpp"

#include <array>

#include <fmt/format.h>

#include "daemon/config/jsonc.hpp"
#include "daemon/policy/disk.hpp"
#include "protocol/types/error.hpp"
#include "protocol/types/paths.hpp"
#include "protocol/types/text.hpp"
#include "tools/workspace/commit.hpp"

namespace tenon::config {

void change_record(const Home& home, const fs::path& project, const std::function<std::string(std::string)>& change) {
  change_file(read_sources(home, project).record.file, [&](std::string text) {
    return change(with_value(std::move(text), {"folder"}, json::value(to_utf8(project))));
  });
}

bool change_file(const fs::path& file, const std::function<std::string(std::string)>& change, mode_t umask) {
  const std::array real{policy::disk::resolve(file)};
  const tools::FileLocks lock(real);
  const Source before = Source::read(file);
  before.parsed();
  const Source after{file, change(before.text)};
  if (after == before) return false;
  after.parsed();
  const auto expected = policy::disk::exists(real[0]) ? std::optional(before.text) : std::nullopt;
  tools::commit(std::array{tools::FileChange{real[0], expected, after.text}}, umask);
  return true;
}

void change_project(const Home& home, const fs::path& project, const Environment& environment, const fs::path& file,
                    const std::function<std::string(std::string)>& change) {
  Sources sources = read_sources(home, project, environment);
  Source& source = file.filename() == ".mcp.json" ? sources.servers : sources.project;
  if (!is_inside(policy::disk::resolve(source.file), project))
    throw Error(fmt::format("{} leads out of the project, so it is left alone", source.file.native()));
  bool was_trusted = false;
  const auto change_and_note = [&](std::string text) {
    source.text = text;
    const Trust trust = guarded_in(sources).trust;
    was_trusted = trust == Trust::trusted || trust == Trust::needless;
    return source.text = change(std::move(text));
  };
  change_file(source.file, change_and_note, 022);
  if (const Guarded now = guarded_in(sources); was_trusted && now.trust != Trust::needless)
    save_trust(home, project, now.digest, Trust::trusted);
}

void save_project_rules(const Home& home, const fs::path& project, const std::string& list,
                        const std::vector<std::string>& rules) {
  change_record(home, project, [&](std::string text) {
    for (const std::string& rule : rules) text = with_item(std::move(text), {"permissions", list}, json::value(rule));
    return text;
  });
}

void save_trust(const Home& home, const fs::path& project, const std::string& digest, Trust trust) {
  change_record(home, project, [&](std::string text) {
    text = without_value(without_value(std::move(text), {"trusted"}), {"declined"});
    if (trust != Trust::trusted && trust != Trust::declined) return text;
    return with_value(std::move(text), {trust == Trust::trusted ? "trusted" : "declined"}, json::value(digest));
  });
}

}  // namespace tenon::config
