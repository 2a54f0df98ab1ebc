#include "daemon/gateway/text/signatures.hpp"

#include <charconv>

#include <fmt/format.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <openssl/rand.h>

#include "protocol/types/text.hpp"

namespace tenon::gateway {
namespace {

constexpr std::string_view secret_start = "whsec_";
constexpr std::string_view standard_header = "webhook-signature", hub_header = "x-hub-signature-256";
constexpr std::int64_t tolerance = 300;

std::string hmac(std::string_view key, std::string_view bytes) {
  std::string digest(32, '\0');
  if (HMAC(EVP_sha256(), key.data(), static_cast<int>(key.size()), reinterpret_cast<const unsigned char*>(bytes.data()),
           bytes.size(), reinterpret_cast<unsigned char*>(digest.data()), nullptr) == nullptr) {
    throw Error("OpenSSL cannot compute an HMAC");
  }
  return digest;
}

// There are several, a space apart, while a sender changes its secret.
void require_among(std::string_view signatures, std::string_view right) {
  while (!signatures.empty()) {
    const std::string_view one = signatures.substr(0, signatures.find(' '));
    if (one.size() == right.size() && CRYPTO_memcmp(one.data(), right.data(), right.size()) == 0) return;
    signatures.remove_prefix(std::min(one.size() + 1, signatures.size()));
  }
  throw Stranger("a wrong or missing signature");
}

}  // namespace

std::string new_secret() {
  std::string bytes(32, '\0');
  if (RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(bytes.size())) != 1)
    throw Error("OpenSSL has no random numbers");
  return std::string(secret_start) + to_base64(bytes);
}

bool is_signed(const RequestHeaders& headers) {
  return headers.contains(standard_header) || headers.contains(hub_header);
}

std::string checked_delivery(const RequestHeaders& headers, std::string_view body, std::string_view secret,
                             std::int64_t now_in_seconds) {
  const auto header = [&](std::string_view name) {
    const auto found = headers.find(name);
    return found == headers.end() ? std::string_view() : found->second;
  };
  if (!headers.contains(standard_header) || !secret.starts_with(secret_start)) {
    std::string right = "sha256=";
    for (const unsigned char byte : hmac(secret, body)) right += fmt::format("{:02x}", byte);
    require_among(header(hub_header), right);
    return right;
  }

  const std::string_view id = header("webhook-id"), stamp = header("webhook-timestamp");
  const std::string key = from_base64(secret.substr(secret_start.size()));
  require_among(header(standard_header), "v1," + to_base64(hmac(key, fmt::format("{}.{}.{}", id, stamp, body))));
  // With a full stop in it, the same signed bytes could pass under another id.
  if (id.empty() || id.find('.') != npos) throw Stranger("a webhook-id that is empty or has a full stop");
  std::int64_t sent = 0;
  const bool is_number = std::from_chars(stamp.data(), stamp.data() + stamp.size(), sent).ptr == stamp.end();
  if (!is_number || sent < now_in_seconds - tolerance || sent > now_in_seconds + tolerance)
    throw Stranger("a webhook-timestamp that is over five minutes off");
  return "id " + std::string(id);
}

}  // namespace tenon::gateway
