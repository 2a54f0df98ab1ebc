#include "daemon/models/local_download.hpp"

#include <charconv>

#include <boost/url/parse.hpp>
#include <boost/url/url.hpp>
#include <fcntl.h>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>
#include <unistd.h>

#include "daemon/models/local_table.hpp"
#include "protocol/types/home.hpp"
#include "protocol/types/text.hpp"

namespace tenon::models {
namespace {

using net::Task;

constexpr int max_requests = 12;
constexpr std::size_t block_size = std::size_t{1} << 20;
constexpr std::uint64_t spare_room = 100'000'000;  // For the sessions' store, which shares the disk.

// The file on its way. Everything here blocks.
class Part {
 public:
  explicit Part(const fs::path& file) : file_(file), path_(file.native() + ".part") {
    make_private_folder(file.parent_path());
    fd_ = Fd(::open(path_.c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
    if (!fd_) throw_errno("cannot write " + path_.native());
    size_ = fs::file_size(path_);
  }

  std::uint64_t size() const { return size_; }

  void append(std::string_view bytes) {
    if (!write_all(fd_.get(), bytes)) throw_errno("cannot write " + path_.native());
    size_ += bytes.size();
  }

  void clear() {
    fs::resize_file(path_, 0);
    size_ = 0;
  }

  void need_room_for(std::uint64_t total) const {
    const std::uint64_t free = fs::space(path_).available;
    const std::uint64_t missing = total - std::min(total, size_);
    if (free >= spare_room && free - spare_room >= missing) return;
    throw Error(fmt::format("The download needs {} in {}, where {} are free: make room, then try again.",
                            readable_size(missing + spare_room), path_.parent_path().native(), readable_size(free)));
  }

  void finish(std::uint64_t total, const std::string& sha256, const std::stop_token& stop) const {
    std::string block(4, '\0');
    if (total != 0 && size_ != total) discard(fmt::format("it has {} bytes, not {}", size_, total));
    if (read_at(0, block) != "GGUF") discard("it is no GGUF file");
    if (!sha256.empty() && digest(stop) != sha256) discard("its SHA-256 is not the one that the server gave");
    if (::fsync(fd_.get()) != 0) throw_errno("cannot write " + path_.native());
    fs::rename(path_, file_);
  }

 private:
  std::string_view read_at(std::uint64_t offset, std::string& block) const {
    const ssize_t count = ::pread(fd_.get(), block.data(), block.size(), static_cast<off_t>(offset));
    if (count < 0) throw_errno("cannot read " + path_.native());
    return {block.data(), static_cast<std::size_t>(count)};
  }

  std::string digest(const std::stop_token& stop) const {
    const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> context(EVP_MD_CTX_new(), EVP_MD_CTX_free);
    EVP_DigestInit(context.get(), EVP_sha256());
    std::string block(block_size, '\0');
    std::string_view bytes;
    for (std::uint64_t at = 0; !(bytes = read_at(at, block)).empty(); at += bytes.size()) {
      if (stop.stop_requested()) throw Cancelled();
      EVP_DigestUpdate(context.get(), bytes.data(), bytes.size());
    }
    std::array<unsigned char, 32> sum{};
    EVP_DigestFinal(context.get(), sum.data(), nullptr);
    return fmt::format("{:02x}", fmt::join(sum, ""));
  }

  [[noreturn]] void discard(std::string_view why) const {
    fs::remove(path_);
    throw Error(fmt::format("The download of {} was deleted, as {}. Try again.", file_.filename().native(), why));
  }

  fs::path file_;
  fs::path path_;
  Fd fd_;
  std::uint64_t size_ = 0;
};

std::string_view header(const net::HttpResponse& response, std::string_view name) {
  const auto found = std::ranges::find(response.headers, name, &net::Headers::value_type::first);
  return found == response.headers.end() ? std::string_view() : found->second;
}

std::uint64_t number_in(std::string_view text) {
  std::uint64_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

// Credentials in `from` stay with its host, as an address with a host of its own replaces them.
std::string redirected(const std::string& from, std::string_view location) {
  const auto base = boost::urls::parse_uri(from);
  const auto reference = boost::urls::parse_uri_reference(location);
  boost::urls::url next;
  if (location.empty() || !base || !reference || !boost::urls::resolve(*base, *reference, next)) {
    throw Error("The download was redirected to something that is no address.");
  }
  if (base->scheme() == "https" && next.scheme() != "https") {
    throw Error("The download was redirected to an address without TLS, and was not followed there.");
  }
  return reference->has_scheme() ? std::string(location) : std::string(next.buffer());  // Signed as it is.
}

class Download {
 public:
  Download(Part part, OnBytes on_bytes) : part_(std::move(part)), on_bytes_(std::move(on_bytes)) {}

  Task<> run(net::HttpClient& http, std::string url, const Environment& environment, std::stop_token stop) {
    for (int requests = 0; requests < max_requests; ++requests) {
      net::HttpRequest request{.url = url, .drain = [this](net::HttpResponse& so_far) { return take(so_far); }};
      if (part_.size() > 0) request.headers.emplace_back("Range", fmt::format("bytes={}-", part_.size()));
      began_ = false;
      net::HttpResponse response;
      std::exception_ptr failure;
      try {
        response = co_await http.send(request, environment, stop);
      } catch (const StartOver&) {
        response.status = 416;
      } catch (const net::NetworkError& error) {
        failure = std::make_exception_ptr(
            Error(fmt::format("The download stopped ({}). Try again to go on with it.", error.what())));
      } catch (const Cancelled&) {
        failure = std::current_exception();
      }
      co_await flush();
      if (failure) std::rethrow_exception(failure);

      learn_from(response);
      if (response.ok() || (response.status == 416 && !sha256_.empty() && part_.size() == total_)) {
        co_return co_await net::offload([&] { part_.finish(total_, sha256_, stop); });
      } else if (response.status == 416 && part_.size() > 0) {
        co_await net::offload([&] { part_.clear(); });
      } else if (response.status / 100 == 3) {
        url = redirected(url, header(response, "location"));
      } else {
        throw Error(fmt::format("{} answered the download with status {}. Try later, or set HF_ENDPOINT to a mirror.",
                                net::destination_of(url, environment).route.server.authority, response.status));
      }
    }
    throw Error("The download was redirected too many times.");
  }

 private:
  struct StartOver {};

  // The hub describes the file when it redirects. The ETag of the server behind it is another kind of hash.
  void learn_from(const net::HttpResponse& response) {
    std::string tag = lowercase(header(response, "x-linked-etag"));
    std::erase(tag, '"');
    if (sha256_.empty() && tag.size() == 64) sha256_ = std::move(tag);
    if (total_ == 0) total_ = number_in(header(response, "x-linked-size"));
  }

  Task<> begin(const net::HttpResponse& head) {
    learn_from(head);
    const bool resumes = head.status == 206;
    const std::string_view range = header(head, "content-range");  // "bytes FIRST-LAST/TOTAL"
    // Only a hash can show that the two pieces are of one file.
    if (resumes && (sha256_.empty() || !range.starts_with(fmt::format("bytes {}-", part_.size())))) throw StartOver();
    if (total_ == 0) total_ = number_in(resumes ? range.substr(range.find('/') + 1) : header(head, "content-length"));
    co_await net::offload([&] {
      if (!resumes) part_.clear();
      part_.need_room_for(total_);
    });
    on_bytes_(part_.size(), total_);
  }

  Task<> take(net::HttpResponse& so_far) {
    if (!std::exchange(began_, true)) co_await begin(so_far);
    unwritten_ += so_far.body;
    so_far.body.clear();
    if (unwritten_.size() < block_size) co_return;
    co_await flush();
    if (total_ != 0 && part_.size() > total_) throw Error("The download is larger than the server said. Try again.");
  }

  Task<> flush() {
    if (unwritten_.empty()) co_return;
    co_await net::offload([&] { part_.append(unwritten_); });
    unwritten_.clear();
    on_bytes_(part_.size(), total_);
  }

  Part part_;
  OnBytes on_bytes_;
  std::uint64_t total_ = 0;
  std::string sha256_;
  std::string unwritten_;
  bool began_ = false;
};

}  // namespace

Task<> download_gguf(net::HttpClient& http, std::string url, fs::path file, const Environment& environment,
                     OnBytes on_bytes, std::stop_token stop) {
  Part part = co_await net::offload([&] { return Part(file); });
  Download download(std::move(part), std::move(on_bytes));
  co_await download.run(http, std::move(url), environment, std::move(stop));
}

}  // namespace tenon::models
