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

// Puts stand-ins in the place of entries that cannot be read, so that calls and results still pair up.
class Collector {
 public:
  explicit Collector(Archive& archive) : archive_(archive) {}

  void add(Record record) {
    if (std::holds_alternative<AssistantMessage>(record.entry)) {
      reply_ = archive_.records.size();
      answered_ = 0;
    } else if (const auto* result = std::get_if<ToolResult>(&record.entry); result != nullptr && reply_ != npos) {
      if (answered_++ == calls().size()) calls().push_back({result->call, "unknown", "{}"});
    }
    archive_.records.push_back(std::move(record));
  }

  Entry stand_in(Seq seq, std::string_view kind, Seq parent) {
    const std::string text = fmt::format("[Entry {} of this session could not be read.]", seq);
    if (kind == UserMessage::type) return UserMessage{random_id(), {Text{text}}};
    if (kind == AssistantMessage::type) return AssistantMessage{.id = random_id(), .text = text};
    if (kind == Branch::type) return Branch{static_cast<int>(seq), parent};
    if (kind != ToolResult::type || reply_ == npos) return Note{"lost", text};
    return ToolResult{
        answered_ < calls().size() ? calls()[answered_].id : random_id(), ToolStatus::failed, {Text{text}}};
  }

 private:
  std::vector<ToolCall>& calls() { return std::get<AssistantMessage>(archive_.records[reply_].entry).calls; }

  Archive& archive_;
  std::size_t reply_ = npos;  // The last one's place,
  std::size_t answered_ = 0;  // and how many of its calls have a result.
};

}  // namespace

Archive read_archive(const fs::path& store, const std::string& session, Branches branches) {
  storage::Store reader(store);
  // While this statement is open, all that follow see the same moment.
  storage::Rows facts = reader.database().query(
      "SELECT seq, time, seq IN (SELECT seq FROM stars WHERE session = ?1), kind, parent FROM entries "
      "WHERE session = ?1 ORDER BY seq",
      session);
  bool more = facts.next();
  const std::optional<storage::SessionRow> row = reader.find(session);
  if (!row) throw NotFound(fmt::format("there is no session {}; `tenon sessions` lists them", summary(session, 80)));

  Archive archive{row->id, row->title, row->cwd};
  Collector collector(archive);
  for (const storage::Span& span : branches == Branches::all ? std::vector<storage::Span>(1) : reader.line(session)) {
    for (; more && facts.integer(0) <= span.last; more = facts.next()) {
      Record record{facts.integer(0), facts.integer(1), facts.integer(2) != 0};
      if (record.seq < span.first) continue;
      try {
        reader.read(session, {record.seq, record.seq}, [&](Seq /*seq*/, const Entry& entry) { record.entry = entry; });
      } catch (const Error& error) {
        archive.losses.push_back(to_utf8(error.what()));
        record.entry = collector.stand_in(record.seq, facts.view(3), facts.integer(4));
      }
      collector.add(std::move(record));
    }
  }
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
