#pragma once

#include <condition_variable>
#include <list>
#include <mutex>

#include "tools/shell/output.hpp"
#include "tools/shell/runner.hpp"

namespace tenon::tools {

// A session's running commands, with their output and input: its jobs, and the command that a call is waiting for.
// Any thread may use it. What takes an id throws NotFound.
class Jobs : public std::enable_shared_from_this<Jobs> {
  struct Entry;

 public:
  static constexpr int foreground = 0;  // The id of the command that a call is waiting for.

  explicit Jobs(std::function<void(std::string report)> on_end) : on_end_(std::move(on_end)) {}

  // Ends them all, and reports no more.
  void close();

  // Lists a command while its call waits for it.
  class Foreground {
   public:
    Foreground(Jobs& jobs, Job job, Keyboard keyboard);
    Foreground(const Foreground&) = delete;
    Foreground& operator=(const Foreground&) = delete;
    ~Foreground();

    void add_output(std::string_view bytes);
    // Stopped when the call should wait no longer.
    std::stop_source release() const { return release_; }
    // Lets the process run on as a job. The model has had its output so far.
    Job keep(Process process, Process::Census census);

   private:
    Jobs& jobs_;
    std::stop_source release_;
    std::shared_ptr<Entry> entry_;
  };

  std::vector<Job> running(bool with_foreground);
  void send_to_background();
  void type(int id, std::string text);
  bool stop(int id);  // False if it is not running.

  struct Piece {
    int id = 0;  // The foreground command may have become a job.
    std::string text;
    std::uint64_t next = 0;
    bool running = false;
    std::string state;
    bool is_secret = false;
  };
  // For a client. With a token that can be stopped, it blocks until there is more output or none can come.
  Piece read(int id, std::uint64_t from, const std::stop_token& stop);

  // For the model, which is not told again of an end that it sees here.
  struct Wish {
    std::optional<std::string> input;
    bool stop = false;
    Clock::duration wait{};
    std::string until;  // Text that ends the wait.
  };
  std::string attend(int id, const Wish& wish, std::size_t limit, const std::stop_token& stop);
  std::string overview();

 private:
  std::shared_ptr<Entry> find(int id);
  void add_output(Entry& entry, std::string_view bytes);
  void follow(Entry& entry, Process process);
  void finish(Entry& entry, std::optional<int> status);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::list<std::shared_ptr<Entry>> entries_;
  int last_id_ = 0;

  std::mutex report_mutex_;
  std::function<void(std::string)> on_end_;
};

}  // namespace tenon::tools
