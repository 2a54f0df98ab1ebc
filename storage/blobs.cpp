#include "storage/blobs.hpp"

#include <array>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/sha.h>
#include <zstd.h>

#include "protocol/types/error.hpp"

namespace tenon::storage {
namespace {

constexpr std::size_t large = 32'768;
constexpr std::string_view reference_key = "$blob";

std::string sha256(std::string_view bytes) {
  std::array<unsigned char, SHA256_DIGEST_LENGTH> digest{};
  SHA256(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size(), digest.data());
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

template <class Visit>
void for_each_child(json::value& value, const Visit& visit) {
  if (json::object* object = value.if_object()) {
    for (auto& member : *object) visit(member.value());
  } else if (json::array* array = value.if_array()) {
    for (auto& item : *array) visit(item);
  }
}

std::string put_blob(Database& database, std::string_view session, std::string_view bytes) {
  std::string hash = sha256(bytes);
  if (!database.query("SELECT 1 FROM blobs WHERE hash = ?", hash).next()) {
    std::string packed(ZSTD_compressBound(bytes.size()), '\0');
    const std::size_t size = ZSTD_compress(packed.data(), packed.size(), bytes.data(), bytes.size(), 1);
    if (ZSTD_isError(size) != 0) throw Error(fmt::format("cannot compress: {}", ZSTD_getErrorName(size)));
    database.run("INSERT INTO blobs VALUES (?, ?, ?)", hash, std::ssize(bytes), Bytes{{packed.data(), size}});
  }
  database.run("INSERT OR IGNORE INTO blob_users VALUES (?, ?)", hash, session);
  return hash;
}

std::string get_blob(Database& database, std::string_view hash) {
  if (Rows rows = database.query("SELECT size, zstd FROM blobs WHERE hash = ?", hash); rows.next()) {
    std::string bytes(rows.integer(0), '\0');
    const std::string_view packed = rows.view(1);
    if (ZSTD_decompress(bytes.data(), bytes.size(), packed.data(), packed.size()) == bytes.size()) return bytes;
  }
  throw Error(fmt::format("{} is damaged: blob {} cannot be read", database.path().native(), hash));
}

}  // namespace

void release_blobs(Database& database, std::string_view session) {
  database.run(
      "DELETE FROM blobs WHERE hash IN (SELECT hash FROM blob_users WHERE session = ?1) "
      "AND NOT EXISTS (SELECT 1 FROM blob_users WHERE hash = blobs.hash AND session != ?1)",
      session);
  database.run("DELETE FROM blob_users WHERE session = ?", session);
}

void move_to_blobs(Database& database, std::string_view session, json::value& value) {
  if (const std::string_view text = Peek(value).text(); text.size() >= large) {
    value = json::object{{reference_key, put_blob(database, session, text)}};
  } else {
    for_each_child(value, [&](json::value& child) { move_to_blobs(database, session, child); });
  }
}

void restore_from_blobs(Database& database, json::value& value) {
  if (const Peek hash = Peek(value)[reference_key]) {
    value = get_blob(database, hash.text());
  } else {
    for_each_child(value, [&](json::value& child) { restore_from_blobs(database, child); });
  }
}

}  // namespace tenon::storage
