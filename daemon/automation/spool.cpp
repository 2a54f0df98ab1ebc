#include "daemon/automation/spool.hpp"

#include <fcntl.h>
#include <unistd.h>

#include "tools/workspace/text_file.hpp"

namespace tenon::automation {
namespace {

constexpr std::size_t max_batch_file = std::size_t{1} << 30;

std::string bytes_at(int file, std::size_t offset, std::size_t most) {
  std::string bytes(most, '\0');
  const ssize_t count = ::pread(file, bytes.data(), most, static_cast<off_t>(offset));
  if (count < 0) throw_errno("cannot read the copy of the batch file");
  bytes.resize(count);
  return bytes;
}

}  // namespace

Spool::Spool(const fs::path& folder) {
  std::string path = folder / "batch-XXXXXX";
  file_ = Fd(::mkostemp(path.data(), O_CLOEXEC | O_APPEND));
  if (!file_) throw_errno("cannot make a file in " + folder.native());
  ::unlink(path.c_str());
}

void Spool::check_size(std::size_t bytes) {
  if (bytes > max_batch_file) throw BadInput("a batch file may have 1 GiB; split it");
}

void Spool::append(std::string_view bytes) {
  size_ += bytes.size();
  check_size(size_);
  if (!write_all(file_.get(), bytes)) throw_errno("cannot copy the batch file");
}

void Spool::finish() {
  if (const std::string mark = bytes_at(file_.get(), 0, 2); mark != "\xFF\xFE" && mark != "\xFE\xFF") return;
  if (size_ > tools::max_file_size) throw BadInput("a batch file in UTF-16 may have 32 MiB; save it as UTF-8");
  const tools::Workspace nowhere;
  const tools::TextFile decoded(nowhere, "The batch file", bytes_at(file_.get(), 0, std::exchange(size_, 0)));
  if (::ftruncate(file_.get(), 0) != 0) throw_errno("cannot copy the batch file");
  append(decoded.text());
}

BatchReader::Source Spool::source() const {
  return [file = file_.get(), offset = std::size_t{0}]() mutable {
    std::string bytes = bytes_at(file, offset, 65'536);
    offset += bytes.size();
    return bytes;
  };
}

}  // namespace tenon::automation
