#include "protocol/net/trust.hpp"

#include <map>
#include <mutex>

#include <fmt/format.h>
#include <openssl/err.h>
#include <openssl/ssl.h>

#include "protocol/net/link.hpp"

namespace tenon::net {
namespace {

using Store = std::unique_ptr<X509_STORE, decltype(&X509_STORE_free)>;

// OpenSSL reads from such a folder only the certificate that it needs, which it finds by the hash in the file's name.
Store store_of_folders(const Route& route) {
  Store store(X509_STORE_new(), X509_STORE_free);
  X509_STORE_load_path(store.get(), X509_get_default_cert_dir());
  if (!route.ca_folder.empty()) X509_STORE_load_path(store.get(), route.ca_folder.c_str());
  return store;
}

// X509_V_OK, or what is wrong.
int verdict_on(SSL* connection, X509_STORE* store) {
  const std::unique_ptr<X509_STORE_CTX, decltype(&X509_STORE_CTX_free)> check(X509_STORE_CTX_new(),
                                                                              X509_STORE_CTX_free);
  X509* certificate = SSL_get0_peer_certificate(connection);
  if (certificate == nullptr ||
      X509_STORE_CTX_init(check.get(), store, certificate, SSL_get_peer_cert_chain(connection)) != 1 ||
      X509_STORE_CTX_set_default(check.get(), "ssl_server") != 1) {
    return X509_V_ERR_UNSPECIFIED;
  }
  X509_VERIFY_PARAM* terms = X509_STORE_CTX_get0_param(check.get());
  X509_VERIFY_PARAM_set_auth_level(terms, SSL_get_security_level(connection));
  if (X509_VERIFY_PARAM_set1(terms, SSL_get0_param(connection)) != 1) return X509_V_ERR_UNSPECIFIED;
  if (X509_verify_cert(check.get()) == 1) return X509_V_OK;
  const int fault = X509_STORE_CTX_get_error(check.get());
  return fault == X509_V_OK ? X509_V_ERR_UNSPECIFIED : fault;
}

}  // namespace

void require_trusted(SSL* connection, const Route& route) {
  static std::mutex mutex;
  static auto& stores = *new std::map<std::pair<std::string, std::string>, Store>;
  const auto refusal = [](const std::string& why) {
    ERR_clear_error();
    return NetworkError(NetworkError::Stage::verifying, why);
  };
  const std::string& host = route.server.host;
  if (SSL_set1_host(connection, host.c_str()) != 1) throw refusal("cannot verify the name " + host);

  const std::scoped_lock lock(mutex);
  const std::pair key(route.ca_file, route.ca_folder);
  if (!stores.contains(key)) stores.emplace(key, store_of_folders(route));
  X509_STORE* store = stores.at(key).get();

  // A file is parsed whole, which for a system's bundle takes over 20 ms and a megabyte. So each waits for its need.
  if (verdict_on(connection, store) == X509_V_OK) return;
  if (!route.ca_file.empty()) {
    if (X509_STORE_load_file(store, route.ca_file.c_str()) != 1)
      throw refusal(fmt::format("SSL_CERT_FILE names {}, which holds no certificate", route.ca_file));
    if (verdict_on(connection, store) == X509_V_OK) return;
  }
  X509_STORE_load_file(store, X509_get_default_cert_file());
  if (const int verdict = verdict_on(connection, store); verdict != X509_V_OK) {
    throw refusal(fmt::format("the certificate of {} is not trusted ({}); for a private CA, set SSL_CERT_FILE", host,
                              X509_verify_cert_error_string(verdict)));
  }
}

}  // namespace tenon::net
