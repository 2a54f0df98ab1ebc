#include "protocol/net/sse.hpp"

#include "protocol/types/error.hpp"
#include "protocol/types/text.hpp"

namespace tenon::net {

void SseParser::feed(std::string_view bytes) {
  for (std::size_t end = 0; (end = bytes.find('\n')) != std::string_view::npos; bytes.remove_prefix(end + 1)) {
    if (line_.empty()) {
      take_line(bytes.substr(0, end));
    } else {
      take_line(line_.append(bytes.substr(0, end)));
      line_.clear();
    }
  }
  line_ += bytes;
  if (line_.size() + data_.size() > max_event_size) throw Error("the server sent an event of more than 64 MiB");
}

void SseParser::finish() { feed("\n\n"); }

void SseParser::take_line(std::string_view line) {
  line = without_bom(line);
  if (line.ends_with('\r')) line.remove_suffix(1);
  if (line.starts_with("data:")) {
    if (!data_.empty()) data_ += '\n';
    data_ += line.substr(line.starts_with("data: ") ? 6 : 5);
  } else if (line.empty()) {
    last_id = id_;
    if (!data_.empty()) on_data_(data_);
    data_.clear();
    name.clear();
  } else if (line.starts_with("event:")) {
    name = trim(line.substr(6));
  } else if (line.starts_with("id:")) {
    id_ = trim(line.substr(3));
  } else if (line.starts_with("retry:")) {
    retry = trim(line.substr(6));
  }
}

}  // namespace tenon::net
