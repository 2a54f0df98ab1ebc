#include "tests/support/model/authority.hpp"

#include <openssl/pem.h>
#include <openssl/ssl.h>
#include <openssl/x509v3.h>

#include "protocol/types/error.hpp"

namespace tenon::test {
namespace {

struct Identity {
  std::shared_ptr<EVP_PKEY> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free};
  std::shared_ptr<X509> certificate{X509_new(), X509_free};
};

void certify(const Identity& subject, const char* name, const Identity& issuer, int extension_id,
             const std::string& extension_text) {
  X509* certificate = subject.certificate.get();
  X509_set_version(certificate, X509_VERSION_3);
  ASN1_INTEGER_set(X509_get_serialNumber(certificate), extension_id);
  X509_gmtime_adj(X509_getm_notBefore(certificate), -3600);
  X509_gmtime_adj(X509_getm_notAfter(certificate), 86'400);
  X509_set_pubkey(certificate, subject.key.get());
  X509_NAME_add_entry_by_txt(X509_get_subject_name(certificate), "CN", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>(name), -1, -1, 0);
  X509_set_issuer_name(certificate, X509_get_subject_name(issuer.certificate.get()));
  X509_EXTENSION* extension = X509V3_EXT_conf_nid(nullptr, nullptr, extension_id, extension_text.c_str());
  X509_add_ext(certificate, extension, -1);
  X509_EXTENSION_free(extension);
  if (X509_sign(certificate, issuer.key.get(), EVP_sha256()) == 0) throw Error("cannot sign a test certificate");
}

Authority make_authority() {
  const Identity root, server;
  certify(root, "tenon test authority", root, NID_basic_constraints, "critical,CA:TRUE");
  certify(server, Authority::host, root, NID_subject_alt_name, std::string("IP:127.0.0.1,DNS:") + Authority::host);

  const std::shared_ptr<BIO> pem(BIO_new(BIO_s_mem()), BIO_free);
  PEM_write_bio_X509(pem.get(), root.certificate.get());
  char* text = nullptr;
  const std::size_t size = BIO_get_mem_data(pem.get(), &text);

  Authority made{{text, size}, {SSL_CTX_new(TLS_server_method()), SSL_CTX_free}};
  SSL_CTX_use_certificate(made.server.get(), server.certificate.get());
  SSL_CTX_use_PrivateKey(made.server.get(), server.key.get());
  return made;
}

}  // namespace

const Authority& authority() {
  static const Authority made = make_authority();
  return made;
}

}  // namespace tenon::test
