// The server's end of `oclsp-clang`.
#pragma once

#include <array>
#include <chrono>
#include <deque>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "base/os/child_process.hpp"
#include "base/packet.hpp"
#include "base/task.hpp"
#include "driver/client/back_off.hpp"
#include "lsp/analysis/requests.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {

/// Awaits the reply to a request, which is null if libclang fails. Destroying it withdraws the request.
template <typename Request>
using PendingReply = Callback<std::shared_ptr<const typename Request::Answer>>;

/// What starts the helper. `libclang` is the user's setting, and `projects` are the folders that are open.
std::vector<std::string> clangHelperCommand(const Path& libclang, const std::vector<Path>& projects);

/// Starts the process when it is first needed, and again after it has ended: at once the first time, and then
/// after ever longer pauses. An input that crashed or hung it is not sent again.
///
/// Each lane remembers its last reply, and gives it again for the same request about the very same input.
class ClangClient {
 public:
  /// `notice` gets a message for the user when the process fails, and no other before it has worked again.
  ClangClient(EventLoop& loop, Project& project, std::function<void(const std::string&)> notice);

  template <typename Request>
  PendingReply<Request> ask(Lane lane, Request request, ClangInput input, Milliseconds timeout) {
    using Answer = typename Request::Answer;
    return PendingReply<Request>([this, call = ClangCall{lane, std::move(request)}, input = std::move(input),
                                  timeout](std::function<void(std::shared_ptr<const Answer>)> done) {
      return enqueue(call, input, timeout, [done = std::move(done)](const ReplyPtr& reply) {
        done(std::shared_ptr<const Answer>(reply, std::get_if<Answer>(reply.get())));
      });
    });
  }

  /// Lets the inputs that took too long be sent again, since the machine may only have been busy.
  void forgetTimeouts() { slow_.clear(); }
  /// Why the latest failure happened, as a sentence.
  const std::string& problem() const { return problem_; }
  /// The same for a command, which has no navigation to lose. It has no full stop.
  const std::string& briefProblem() const { return briefProblem_; }

 private:
  using ReplyPtr = std::shared_ptr<const ClangReply>;

  struct ClangJob {
    std::string packet;
    size_t inputHash = 0;
    Milliseconds timeout{};
    std::function<void(const ReplyPtr&)> done;
  };

  struct LaneQueue {
    std::deque<std::weak_ptr<ClangJob>> waiting;
    std::weak_ptr<ClangJob> running;
    /// The process is working on `packet`, even if its job was withdrawn.
    bool busy = false;
    /// What was sent last, and the reply to it once that has come.
    std::string packet;
    size_t inputHash = 0;
    ReplyPtr reply;
    std::unique_ptr<Timer> deadline;
  };

  Ticket enqueue(const ClangCall& call, const ClangInput& input, Milliseconds timeout,
                 std::function<void(const ReplyPtr&)> done);
  void followSettings();
  void dispatch();
  void send(LaneQueue& queue, const std::shared_ptr<ClangJob>& job);
  void watchForWithdrawnWork();
  void received(std::string_view bytes);
  void ended(const ProcessEnd& end);
  /// `cause` and `cure` are sentences without their full stops. `outlook` says what the user loses.
  void giveUp(const std::string& cause, std::string_view outlook, const std::string& cure = {});
  /// Ends the process and fails what it was working on.
  void stop();
  void finish(std::weak_ptr<ClangJob> job, ReplyPtr reply);

  EventLoop& loop_;
  Project& project_;
  /// The setting that the process, the replies and the failures so far belong to.
  Path libclang_;
  std::function<void(const std::string&)> notice_;
  std::array<LaneQueue, laneCount> queues_;
  std::unique_ptr<ChildProcess> process_;
  PacketReader reader_;
  /// The hashes of the latest inputs that crashed the process, and of those that took too long.
  std::deque<size_t> crashing_;
  std::deque<size_t> slow_;
  BackOff restarts_{{.freeFailures = 1, .firstPause = Milliseconds(250), .mostDoublings = 7}};
  std::chrono::steady_clock::time_point nextStart_;
  Timer pause_;
  Timer withdrawalCheck_;
  std::string problem_;
  std::string briefProblem_;
};

}  // namespace oclsp::analysis
