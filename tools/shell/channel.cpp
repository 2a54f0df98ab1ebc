#include "tools/shell/channel.hpp"

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>

#include <sys/socket.h>

#include "protocol/types/error.hpp"

namespace tenon::tools {
namespace {

// A message is its size and then its fields, each of them its size and then its bytes.
using Size = std::uint32_t;
constexpr Size max_message = 16 << 20;

struct alignas(cmsghdr) Ancillary {
  std::array<char, CMSG_SPACE(3 * sizeof(int))> bytes{};
};

void append_size(std::string& out, std::size_t size) {
  const auto value = static_cast<Size>(size);
  out.append(reinterpret_cast<const char*>(&value), sizeof value);
}

bool receive_exactly(const Fd& socket, iovec rest, std::vector<Fd>& descriptors) {
  while (rest.iov_len > 0) {
    Ancillary ancillary;
    msghdr header{.msg_iov = &rest, .msg_iovlen = 1, .msg_control = &ancillary, .msg_controllen = sizeof ancillary};
    const ssize_t count = ::recvmsg(socket.get(), &header, MSG_CMSG_CLOEXEC);
    if (count < 0 && errno == EINTR) continue;
    if (count <= 0) return false;
    if (const cmsghdr* rights = CMSG_FIRSTHDR(&header)) {
      for (std::size_t at = 0; CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
        int descriptor = -1;
        std::memcpy(&descriptor, CMSG_DATA(rights) + at, sizeof descriptor);
        descriptors.emplace_back(descriptor);
      }
    }
    rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
  }
  return true;
}

}  // namespace

int Message::number(std::size_t field) const { return std::stoi(fields.at(field)); }

bool send_message(const Fd& socket, const std::vector<std::string>& fields, const std::vector<int>& descriptors) {
  std::size_t size = 0;
  for (const std::string& field : fields) size += sizeof(Size) + field.size();
  if (size > max_message) throw BadInput("the command and its environment are too large to start");
  std::string bytes;
  bytes.reserve(sizeof(Size) + size);
  append_size(bytes, size);
  for (const std::string& field : fields) {
    append_size(bytes, field.size());
    bytes += field;
  }

  iovec rest{bytes.data(), bytes.size()};
  msghdr header{.msg_iov = &rest, .msg_iovlen = 1};
  Ancillary ancillary;
  if (const std::size_t length = descriptors.size() * sizeof(int); length > 0) {
    header.msg_control = &ancillary;
    header.msg_controllen = CMSG_SPACE(length);
    cmsghdr* rights = CMSG_FIRSTHDR(&header);
    rights->cmsg_len = CMSG_LEN(length);
    rights->cmsg_level = SOL_SOCKET;
    rights->cmsg_type = SCM_RIGHTS;
    std::memcpy(CMSG_DATA(rights), descriptors.data(), length);
  }
  while (rest.iov_len > 0) {
    const ssize_t count = ::sendmsg(socket.get(), &header, MSG_NOSIGNAL);
    if (count < 0 && errno == EINTR) continue;
    if (count < 0) return false;
    rest = {static_cast<char*>(rest.iov_base) + count, rest.iov_len - count};
    header.msg_controllen = 0;
  }
  return true;
}

std::optional<Message> receive_message(const Fd& socket) {
  Message message;
  Size size = 0;
  if (!receive_exactly(socket, {&size, sizeof size}, message.descriptors) || size > max_message) return std::nullopt;
  std::string bytes(size, '\0');
  if (!receive_exactly(socket, {bytes.data(), bytes.size()}, message.descriptors)) return std::nullopt;
  for (std::string_view rest = bytes; rest.size() >= sizeof size;) {
    std::memcpy(&size, rest.data(), sizeof size);
    rest.remove_prefix(sizeof size);
    rest.remove_prefix(message.fields.emplace_back(rest.substr(0, size)).size());
  }
  if (message.fields.empty()) return std::nullopt;
  return message;
}

}  // namespace tenon::tools
