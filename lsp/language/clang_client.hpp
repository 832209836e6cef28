// The server's end of `oclsp-clang`.
#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/child_process.hpp"
#include "base/packet.hpp"
#include "driver/client/back_off.hpp"
#include "lsp/language/wire.hpp"

namespace oclsp::language {

struct Inquiry {
  Question question;
  /// One for each of the question's file names.
  std::vector<TextPtr> texts;
  Milliseconds timeout{};

  /// Whether libclang would be given the same.
  bool sameAs(const Inquiry& other) const;
};

/// Starts the process when it is first needed, and again after it has ended: at once the first time, and then
/// after ever longer pauses. A source that crashed or hung it is not sent again.
class ClangClient {
 public:
  using Answered = std::function<void(std::optional<std::string>)>;

  /// `notice` gets a message for the user when the process fails, and no other before it has worked again.
  ClangClient(EventLoop& loop, std::function<void(const std::string&)> notice);

  /// `done` gets the archived answer, or nothing on a failure. It is never called from within this call.
  [[nodiscard]] Ticket ask(Inquiry inquiry, Answered done);
  /// Lets the sources that took too long be sent again, since the machine may only have been busy.
  void forgetTimeouts() { slow_.clear(); }
  /// Why the latest question that failed did, as a sentence.
  const std::string& problem() const { return problem_; }

 private:
  using Clock = std::chrono::steady_clock;

  struct Job {
    Inquiry inquiry;
    Answered done;
  };

  struct Queue {
    std::deque<std::weak_ptr<Job>> waiting;
    std::weak_ptr<Job> running;
    /// Set while the process works on it, even if the job was withdrawn.
    std::optional<Inquiry> sent;
    std::unique_ptr<Timer> deadline;
  };

  void dispatch();
  void send(Queue& queue, const std::shared_ptr<Job>& job);
  bool isDeadly(const Inquiry& inquiry) const;
  void received(std::string_view bytes);
  void ended(const ProcessEnd& end);
  /// Ends the process and fails what it was working on.
  void giveUp(std::string problem);
  void finish(std::weak_ptr<Job> job, std::optional<std::string> answer);

  EventLoop& loop_;
  std::function<void(const std::string&)> notice_;
  std::array<Queue, laneCount> queues_;
  std::unique_ptr<ChildProcess> process_;
  PacketReader reader_;
  /// The latest sources that crashed the process, and those that took too long.
  std::deque<Inquiry> crashing_;
  std::deque<Inquiry> slow_;
  BackOff restarts_{{.freeFailures = 1, .firstPause = Milliseconds(250), .mostDoublings = 7}};
  Clock::time_point nextStart_;
  Timer pause_;
  std::string problem_;
};

}  // namespace oclsp::language
