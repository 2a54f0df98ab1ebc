#include "storage/credentials.hpp"

#include <mutex>

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "protocol/types/codec.hpp"

namespace tenon::storage {
namespace {

void write_privately(const fs::path& file, std::string_view text) {
  const std::string draft = file.native() + ".new";
  ::unlink(draft.c_str());
  const Fd fd(::open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (fd && write_all(fd.get(), text) && ::fsync(fd.get()) == 0 && ::rename(draft.c_str(), file.c_str()) == 0) return;
  const int cause = errno;
  ::unlink(draft.c_str());
  errno = cause;
  throw_errno("cannot write " + file.native());
}

}  // namespace

std::vector<std::string> secrets_of(std::string_view name, const Credential& credential) try {
  if (!name.starts_with(mcp_credential)) return {credential.key.value_or("")};
  const json::value grant = parse_json(credential.key.value_or("{}"));
  std::vector<std::string> secrets;
  for (const char* key : {"access_token", "refresh_token", "client_secret"})
    secrets.emplace_back(Peek(grant)[key].text());
  return secrets;
} catch (const BadInput&) {
  return {};
}

fs::path credentials_file(const Home& home) { return home.data / "credentials.json"; }

Credentials read_credentials(const Home& home) {
  const fs::path file = credentials_file(home);
  const std::optional<std::string> text = read_file(file, std::size_t{1} << 20);
  try {
    return text ? from_json<Credentials>(parse_jsonc(*text)) : Credentials{};
  } catch (const BadInput& error) {
    throw Error(
        fmt::format("{} is damaged ({}). Mend it, or remove it and log in again.", file.native(), error.what()));
  }
}

std::optional<Credential> replace_credential(const Home& home, const std::string& provider,
                                             const std::optional<Credential>& credential) {
  static std::mutex mutex;
  const std::scoped_lock lock(mutex);
  Credentials all = read_credentials(home);
  const auto former = all.extract(provider);
  if (credential) all[provider] = *credential;
  if (credential || former) write_privately(credentials_file(home), serialize(to_json(all)) + '\n');
  return former ? std::optional(former.mapped()) : std::nullopt;
}

}  // namespace tenon::storage
