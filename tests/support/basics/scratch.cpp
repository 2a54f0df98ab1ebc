#include "tests/support/basics/scratch.hpp"

#include <cstdlib>
#include <fstream>

#include "protocol/types/error.hpp"

namespace tenon::test {

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "tenon-XXXXXX";
  if (::mkdtemp(name.data()) == nullptr) throw_errno("cannot make a scratch folder");
  path_ = fs::canonical(name);
}

Scratch::~Scratch() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

void Scratch::write(const fs::path& name, std::string_view bytes) const {
  fs::create_directories((path_ / name).parent_path());
  if (!(std::ofstream(path_ / name, std::ios::binary) << bytes)) throw Error("cannot write " + name.string());
}

std::string Scratch::read(const fs::path& name) const {
  auto bytes = read_file(path_ / name, std::size_t{1} << 30);
  if (!bytes) throw Error("there is no file " + name.string());
  return std::move(*bytes);
}

}  // namespace tenon::test
