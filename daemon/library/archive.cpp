#include "daemon/library/archive.hpp"

#include <map>

#include <fmt/format.h>

#include "protocol/types/codec.hpp"
#include "protocol/types/text.hpp"

namespace tenon::library {
namespace {

constexpr std::string_view format_name = "tenon-session";
constexpr int format_version = 1;

// Of values alone, so that it survives another layout of the file. Costs are left out: programs round them anew.
void add_to_checksum(const json::value& value, std::string& sum) {
  if (value.is_string()) sum = fingerprint(sum + fingerprint(Peek(value).text()));
  if (value.is_bool()) sum = fingerprint(sum + serialize(value));
  if (value.is_number()) sum = fingerprint(fmt::format("{}{:.0f}", sum, Peek(value).number()));
  for (const auto& item : Peek(value).items()) add_to_checksum(item, sum);
  std::map<std::string_view, const json::value*> in_order;
  for (const auto& member : Peek(value).members()) {
    if (member.key() != "cost") in_order[member.key()] = &member.value();
  }
  for (const auto& [key, member] : in_order) add_to_checksum(*member, sum);
}

}  // namespace

Archive read_archive(const fs::path& store, const std::string& session, Branches branches) {
  storage::Store reader(store);
  // While this statement is open, all that follow see the same moment.
  storage::Rows facts = reader.database().query(
      "SELECT seq, time, seq IN (SELECT seq FROM stars WHERE session = ?1) FROM entries WHERE session = ?1 ORDER BY "
      "seq",
      session);
  bool more = facts.next();
  const std::optional<storage::SessionRow> row = reader.find(session);
  if (!row) throw NotFound(fmt::format("there is no session {}; `tenon sessions` lists them", summary(session, 80)));

  Archive archive{row->id, row->title, row->cwd};
  const auto keep = [&](Seq seq, const Entry& entry) {
    while (more && facts.integer(0) < seq) more = facts.next();
    if (more) archive.records.push_back({seq, facts.integer(1), facts.integer(2) != 0, entry});
  };
  branches == Branches::all ? reader.read(session, {}, keep) : reader.read_line(session, 1, keep);
  return archive;
}

std::string archive_to_json(const Archive& archive) {
  std::string text = serialize(json::object{{"format", format_name},
                                            {"version", format_version},
                                            {"id", archive.id},
                                            {"title", archive.title},
                                            {"cwd", archive.cwd}});
  text.back() = ',';
  text += "\n\"entries\":[";
  std::string checksum;
  for (const Record& record : archive.records) {
    const json::value value = to_json(record);
    text.append(checksum.empty() ? "\n" : ",\n").append(serialize(value));
    add_to_checksum(value, checksum);
  }
  text += fmt::format("\n],\n\"checksum\":\"{}\"}}\n", checksum);
  return text;
}

Archive archive_from_json(std::string_view text) {
  if (text.starts_with("SQLite format")) throw BadInput("it is a backup; docs/library.md says how to restore one");
  if (text.starts_with("\xFF\xFE")) throw BadInput("it was saved as UTF-16. Export it again with -o FILE");
  const json::value value = trim(without_bom(text)).starts_with('{') ? parse_jsonc(text) : json::value();
  const Peek file(value);
  if (file["format"].text() != format_name) {
    throw BadInput("it is not a session that `tenon export --format json` wrote");
  }
  if (file["version"].integer() != format_version) {
    throw BadInput(fmt::format("its version is {}, and this tenon reads version {}. Upgrade tenon",
                               summary(serialize(file["version"].value()), 20), format_version));
  }
  std::string checksum;
  add_to_checksum(file["entries"].value(), checksum);
  if (file["checksum"] && file["checksum"].text() != checksum) {
    throw BadInput("it was changed or damaged after its export. If you edited it on purpose, remove its \"checksum\"");
  }
  Archive archive{std::string(file["id"].text()), std::string(file["title"].text()), std::string(file["cwd"].text())};
  for (const json::value& record : file["entries"].items()) {
    try {
      archive.records.push_back(from_json<Record>(record));
    } catch (const BadInput& error) {
      throw BadInput(fmt::format("entry {}: {}", archive.records.size() + 1, error.what()));
    }
  }
  return archive;
}

}  // namespace tenon::library
