// All that a chat platform has to supply, and what it is given for that.
#pragma once

#include "protocol/net/http.hpp"
#include "protocol/net/http_server.hpp"
#include "protocol/types/json.hpp"

namespace tenon::gateway {

// Where a message stands in its chat, by the platform's own count or clock. A later one has a higher place.
using Place = std::int64_t;

struct Heard {
  std::string id;    // The same whenever it is delivered again.
  std::string chat;  // Where answers go.
  std::string sender;
  std::string alias;  // Another id that the sender may be listed by.
  std::string text;
  bool is_press = false;   // Then `text` is a button's data.
  std::string unreadable;  // What it is, as in "an encrypted message", if tenon cannot take it.
  Place place = 0;         // Unless it is a press.
};

struct Button {
  std::string label;
  std::string data;  // At most 32 bytes.
};

// Its text is to be shown as it is: no markup, no mention, no preview of a link.
struct Post {
  std::string chat;
  std::string text;
  std::vector<Button> buttons;
  bool is_quiet = false;  // It need not ring.
  std::string nonce;      // The same when it is sent again.
  std::string replaces;   // The id of an earlier post, if it is an edit of that.
  bool asks = false;      // Its place is needed.
};

struct Sent {
  std::string id;
  Place place = 0;
};

// The platform says that trying again will not help.
struct Refused : Error {
  explicit Refused(const std::string& message, std::int64_t code = 0) : Error(message), code(code) {}

  std::int64_t code;  // The platform's own.
};

// It refuses the bot's token, so what it was sent is worth keeping for a better one.
struct TokenRefused : Refused {
  using Refused::Refused;
};

// A bot's way to its platform, and back to the daemon.
class Line : public std::enable_shared_from_this<Line> {
 public:
  // Sends JSON to a path below `url`, and returns the JSON of a 2xx answer. It waits out a rate limit that it has been
  // told of. Throws Refused for a 4xx other than 429, another Error for what may pass, and Cancelled.
  net::Task<json::value> call(std::string method, std::string path, json::value body, net::Headers instead = {});
  // The same for a post. Posts have a limit of their own, so that /stop is heard while they wait.
  net::Task<json::value> post(std::string method, std::string path, json::value body, net::Headers instead = {});
  void call_and_forget(std::string path, json::value body);

  net::Task<> wait_to_post() const { return wait_until(posts_wait_until_); }

  std::string url;                  // Without a last slash.
  std::vector<std::string> tokens;  // In the order of its Kind.
  net::Headers headers;             // For every call.
  Environment environment;
  std::stop_token stop;

  std::function<void()> connected;
  std::function<void(const Error&)> report;
  std::function<net::Task<>(Heard)> hear;           // When it returns, the message may be acknowledged.
  std::function<void(std::string_view post)> lost;  // One that was accepted has failed after all.
  std::function<net::Task<bool>(std::string sender)> is_listed;
  std::function<std::string()> cursor;  // How far it has read. It outlasts the daemon.
  std::function<void(const std::string&)> set_cursor;

 private:
  using Time = std::chrono::steady_clock::time_point;

  net::Task<> wait_until(const Time& time) const;  // Which may be put off meanwhile.
  net::Task<json::value> exchange(Time& limit, std::string method, std::string path, json::value body,
                                  net::Headers instead);

  net::HttpClient http_;
  Time calls_wait_until_;
  Time posts_wait_until_;
};

class Platform {
 public:
  struct Manners {
    std::size_t room = 0;      // For a post's text, in bytes.
    std::string_view escaped;  // The bytes that take twice the room.
    std::size_t buttons = 0;   // The most that a post can have,
    std::size_t room_beside_buttons = room;
    bool edits = true;
  };

  Platform(std::shared_ptr<Line> line, Manners manners) : line(std::move(line)), manners(manners) {}
  virtual ~Platform() = default;

  // Hears messages for as long as one connection lasts. It is called again when it returns or throws.
  virtual net::Task<> listen() = 0;
  // The messages for the bot in what the platform has sent. No I/O.
  virtual std::vector<Heard> heard_in(Peek delivery) const = 0;
  virtual net::Task<Sent> send(Post post) = 0;
  // Between two posts to that chat.
  virtual std::chrono::milliseconds gap(std::string_view /*chat*/) const { return {}; }
  // For a platform that calls tenon. Throws Stranger and BadInput.
  virtual net::Task<net::Served> receive(net::Visit visit);

  const std::shared_ptr<Line> line;
  const Manners manners;

 protected:
  // Hears those messages. When it returns, the delivery may be acknowledged. False if there were none.
  net::Task<bool> take(Peek delivery) const;
};

std::shared_ptr<Platform> make_discord(std::shared_ptr<Line> line);
std::shared_ptr<Platform> make_matrix(std::shared_ptr<Line> line);
std::shared_ptr<Platform> make_slack(std::shared_ptr<Line> line);
std::shared_ptr<Platform> make_telegram(std::shared_ptr<Line> line);
std::shared_ptr<Platform> make_whatsapp(std::shared_ptr<Line> line);

// A chat within another, such as a thread, is "OUTER/INNER". The second is empty for any other.
std::pair<std::string, std::string> halves_of(std::string_view chat);
std::string chat_of(std::string_view outer, std::string_view inner);

Place place_of(std::string_view id);  // For an id that is a number, or a time with a fixed count of decimals.

struct SignedBody {
  std::string body;
  std::string delivery;  // The same whenever it is repeated.
};
// Throws Stranger and BadInput.
net::Task<SignedBody> read_signed(const net::Visit& visit, std::string secret);

}  // namespace tenon::gateway
