#include "daemon/automation/batch_file.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "daemon/config/jsonc.hpp"
#include "protocol/types/fd.hpp"
#include "protocol/types/text.hpp"
#include "protocol/types/words.hpp"

namespace tenon::automation {
namespace {

constexpr std::size_t max_batch_prompt = 2 * max_batch_line;

// A list too, which is then refused line by line and not taken for prompts.
bool starts_as_json(std::string_view line) { return line.starts_with('{') || line.starts_with("[{") || line == "["; }

bool is_field_name(std::string_view text) {
  return std::ranges::all_of(text,
                             [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '-' || c > 127; });
}

std::string field_text(const json::object& fields, std::string_view name) {
  const json::value* field = fields.if_contains(name);
  if (field == nullptr || field->is_null())
    throw BadInput(fmt::format("it has no \"{}\", which --prompt needs", summary(name, 60)));
  if (field->is_string()) return std::string(field->get_string());
  const std::string listed = config::pretty(json::array(1, *field));  // In one line, with 19.99 for 1.999E1.
  return listed.substr(1, listed.size() - 2);
}

// {} stands for the line, and {NAME} for what `field` gives, if anything. With neither, the line follows the template.
std::string filled(std::string_view pattern, std::string_view line,
                   const std::function<std::optional<std::string>(std::string_view name)>& field) {
  std::string prompt;
  bool has_place = false;
  for (std::size_t open = 0; (open = pattern.find('{')) != npos && prompt.size() <= max_batch_prompt;) {
    const std::size_t close = pattern.find_first_of("{}", open + 1);
    const std::string_view name = pattern.substr(open + 1, close - open - 1);
    std::optional<std::string> value;
    if (close != npos && pattern[close] == '}') value = name.empty() ? std::string(line) : field(name);
    prompt.append(pattern.substr(0, open)) += value.value_or("{");
    pattern.remove_prefix((value ? close : open) + 1);
    has_place |= value.has_value();
  }
  prompt += pattern;
  return has_place ? prompt : fmt::format("{}\n\n{}", prompt, line);
}

Peek field_in_any_case(const json::object& fields, std::string_view name) {
  const auto found = std::ranges::find(fields, name, [](const auto& field) { return lowercase(field.key()); });
  return found == fields.end() ? Peek() : Peek(found->value());
}

json::object fields_in(std::string_view line) {
  json::value value;
  try {
    value = parse_json(line);
  } catch (const BadInput&) {
    throw BadInput("it is not valid JSON: " + summary(line, 60));
  }
  if (!value.is_object()) throw BadInput(R"(expected an object on each line, such as {"prompt": "..."})");
  return std::move(value.get_object());
}

std::string prompt_in(const json::object& fields) {
  for (const auto& field : fields) {
    if (is_one_of(lowercase(field.key()), "mode allow deny model cwd"))
      throw BadInput(fmt::format("a line cannot set \"{}\": that is for the whole batch", lowercase(field.key())));
  }
  const Peek prompt = field_in_any_case(fields, "prompt");
  if (!prompt.value().is_string()) throw BadInput(R"(it has no text as "prompt"; --prompt makes one of other fields)");
  return std::string(prompt.text());
}

}  // namespace

std::string BatchItem::key() const { return fingerprint(serialize(id) + prompt); }

BatchReader::BatchReader(Source source, const method::RunBatch& request)
    : source_(std::move(source)), request_(request) {
  const std::string ending = lowercase(fs::path(request.file.value_or("")).extension().native());
  if (is_one_of(ending, ".jsonl .ndjson .json")) is_json_ = true;
  if (ending == ".txt") is_json_ = false;
  is_table_ = is_one_of(ending, ".csv .tsv");
}

// One that is too long is cut just past the limit.
std::optional<std::string> BatchReader::next_line() {
  std::string line;
  while (true) {
    if (used_ == buffer_.size()) {
      buffer_ = source_();
      used_ = 0;
      if (buffer_.empty()) return line.empty() ? std::nullopt : std::optional(std::move(line));
    }
    if (std::exchange(after_return_, false) && buffer_[used_] == '\n') ++used_;
    const std::size_t end = std::min(buffer_.find_first_of("\r\n", used_), buffer_.size());
    line.append(buffer_, used_, std::min(end - used_, max_batch_line + 1 - line.size()));
    used_ = end;
    if (used_ == buffer_.size()) continue;
    after_return_ = buffer_[used_++] == '\r';
    return line;
  }
}

std::optional<BatchItem> BatchReader::next() {
  while (const std::optional<std::string> whole = next_line()) {
    ++lines_;
    const std::string_view line = trim(without_bom(*whole));
    if (line.empty()) continue;
    if (!is_json_) is_json_ = starts_as_json(line);
    if (items_++ % request_.shards != request_.shard) continue;
    BatchItem item{items_, lines_};
    try {
      if (whole->size() > max_batch_line) throw BadInput("it is longer than 4 MiB");
      read(line, item);
    } catch (const BadInput& error) {
      item.problem = error.what();
    }
    return item;
  }
  return std::nullopt;
}

void BatchReader::read(std::string_view line, BatchItem& item) const {
  if (!is_utf8(line) || line.find('\0') != npos) throw BadInput("it is not UTF-8 text; save the file as UTF-8");
  const std::optional<std::string>& pattern = request_.prompt;
  if (is_json_ == true) {
    const json::object fields = fields_in(line);
    const auto field = [&](std::string_view name) {
      return fields.contains(name) || is_field_name(name) ? std::optional(field_text(fields, name)) : std::nullopt;
    };
    item.id = field_in_any_case(fields, "id").value();
    item.prompt = pattern ? filled(*pattern, line, field) : prompt_in(fields);
  } else {
    const auto field = [this](std::string_view name) -> std::optional<std::string> {
      if (!is_table_ || !is_field_name(name)) return std::nullopt;
      throw BadInput(
          fmt::format("columns are not read; for {{{}}}, convert the table to JSON Lines", summary(name, 60)));
    };
    item.input = line;
    item.prompt = pattern ? filled(*pattern, line, field) : std::string(line);
  }
  if (item.prompt.size() > max_batch_prompt) throw BadInput("its prompt would be over 8 MiB");
  const std::string_view text = trim(item.prompt);
  if (text.empty()) throw BadInput("its prompt is empty");
  // A command can bring rights of its own, so it counts only where the user typed it.
  if (text.starts_with('/') && !(pattern && trim(*pattern).starts_with('/'))) item.prompt.insert(0, "Task: ");
}

}  // namespace tenon::automation
