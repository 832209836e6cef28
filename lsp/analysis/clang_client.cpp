#include "lsp/analysis/clang_client.hpp"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/os/installation.hpp"
#include "base/serialize.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/libclang_search.hpp"

namespace oclsp::analysis {
namespace {

/// Requests wait out a pause up to this long, and fail during a longer one.
constexpr Milliseconds longestWait{1000};
/// A withdrawn request that takes less than this is left to finish, which is quicker than a restart.
constexpr Milliseconds withdrawnGrace{1000};
constexpr size_t failedInputsKept = 8;
/// How a shell or the dynamic linker says that a program could not be run.
constexpr int notRunnable = 127;
constexpr std::string_view lossOfClang =
    "Diagnostics work without it, but lints, navigation and completion do not";
constexpr const char* reinstall = "Install oclsp again";

void rememberFailure(std::deque<size_t>& failed, size_t inputHash) {
  failed.push_back(inputHash);
  if (failed.size() > failedInputsKept) failed.pop_front();
}

}  // namespace

std::vector<std::string> clangHelperCommand(const Path& libclang, const std::vector<Path>& projects) {
  std::vector<std::string> command{helperProgram("oclsp-clang").str()};
  if (!libclang.empty()) command.push_back("--libclang=" + libclang.str());
  for (const Path& project : projects) command.push_back("--project=" + project.str());
  return command;
}

ClangClient::ClangClient(EventLoop& loop, Project& project, std::function<void(const std::string&)> notice)
    : loop_(loop), project_(project), notice_(std::move(notice)), pause_(loop), withdrawalCheck_(loop) {
  for (LaneQueue& queue : queues_) queue.deadline = std::make_unique<Timer>(loop);
}

Ticket ClangClient::enqueue(const ClangCall& call, const ClangInput& input, Milliseconds timeout,
                            std::function<void(const ReplyPtr&)> done) {
  followSettings();
  const std::string bytes = serialize(input);
  auto job = std::make_shared<ClangJob>(ClangJob{encodePacket(serialize(call), {bytes}),
                                                 std::hash<std::string>()(bytes), timeout, std::move(done)});
  queues_.at(static_cast<size_t>(call.lane)).waiting.push_back(job);
  dispatch();
  return job;
}

/// Another libclang gets a fresh start.
void ClangClient::followSettings() {
  const Path named = project_.configuration().libraries().libclang;
  if (std::exchange(libclang_, named) == named) return;
  crashing_.clear();
  slow_.clear();
  restarts_.succeeded();
  nextStart_ = {};
  for (LaneQueue& queue : queues_) queue.reply = nullptr;
  stop();
}

void ClangClient::dispatch() {
  const auto pause = std::chrono::ceil<Milliseconds>(nextStart_ - std::chrono::steady_clock::now());
  const bool paused = !process_ && pause.count() > 0;
  if (paused && pause <= longestWait) return pause_.start(pause, [this] { dispatch(); });
  for (LaneQueue& queue : queues_) {
    while (!queue.busy && !queue.waiting.empty()) {
      const std::shared_ptr<ClangJob> job = queue.waiting.front().lock();
      queue.waiting.pop_front();
      if (!job) continue;
      if (queue.reply && job->packet == queue.packet) {
        finish(job, queue.reply);
      } else if (paused || std::ranges::count(crashing_, job->inputHash) > 0 ||
                 std::ranges::count(slow_, job->inputHash) > 0) {
        finish(job, nullptr);
      } else {
        send(queue, job);
      }
    }
  }
}

void ClangClient::send(LaneQueue& queue, const std::shared_ptr<ClangJob>& job) {
  if (!process_) {
    reader_ = {};
    process_ =
        std::make_unique<ChildProcess>(loop_, clangHelperCommand(libclang_, project_.roots()),
                                       ProcessCallbacks{[this](std::string_view bytes) { received(bytes); },
                                                        [this](const ProcessEnd& end) { ended(end); }});
  }
  process_->write(job->packet);
  queue.running = job;
  queue.busy = true;
  queue.packet = std::move(job->packet);
  queue.inputHash = job->inputHash;
  queue.reply = nullptr;
  queue.deadline->startAwake(job->timeout, [this, &queue, timeout = job->timeout] {
    rememberFailure(slow_, queue.inputHash);
    giveUp(fmt::format("libclang took more than {:g} seconds to read this program, and was stopped",
                       std::chrono::duration<double>(timeout).count()),
           "Navigation and completion return when the source changes or is saved");
  });
  watchForWithdrawnWork();
}

/// libclang cannot be interrupted, so the process is ended when nobody waits for any of its work.
void ClangClient::watchForWithdrawnWork() {
  withdrawalCheck_.start(withdrawnGrace, [this] {
    const auto isAwaited = [](const LaneQueue& queue) {
      const auto wantsSame = [&queue](const std::weak_ptr<ClangJob>& job) {
        return !job.expired() && job.lock()->packet == queue.packet;
      };
      return queue.busy && (!queue.running.expired() || std::ranges::any_of(queue.waiting, wantsSame));
    };
    if (std::ranges::any_of(queues_, isAwaited)) return watchForWithdrawnWork();
    if (std::ranges::any_of(queues_, &LaneQueue::busy)) stop();
  });
}

void ClangClient::received(std::string_view bytes) {
  reader_.feed(bytes);
  while (const std::optional<Packet> packet = reader_.next()) {
    const size_t lane = deserialize<size_t>(packet->message).value_or(laneCount);
    auto reply =
        packet->attachments.size() == 1 ? deserialize<ClangReply>(packet->attachments[0]) : std::nullopt;
    if (lane >= laneCount || !queues_[lane].busy || !reply)
      return giveUp("oclsp-clang gave an answer that oclsp cannot read", lossOfClang, reinstall);
    LaneQueue& queue = queues_[lane];
    queue.busy = false;
    queue.reply = std::make_shared<const ClangReply>(std::move(*reply));
    queue.deadline->cancel();
    restarts_.succeeded();
    finish(queue.running, queue.reply);
  }
  if (reader_.broken())
    return giveUp("oclsp-clang wrote something that is no answer", lossOfClang, reinstall);
  dispatch();
}

void ClangClient::ended(const ProcessEnd& end) {
  if (end.exitedWith(noLibclangStatus))
    return giveUp(end.lastErrorLine(), lossOfClang, libclangAdvice(libclang_));
  const std::string cause = end.describeFailureOf("oclsp-clang");
  if (end.kind == ExitKind::NotStarted || end.exitedWith(notRunnable))
    return giveUp(cause, lossOfClang, "`oclsp doctor` says how to get it");
  const bool blamesInput =
      end.kind != ExitKind::Killed && std::ranges::count_if(queues_, &LaneQueue::busy) == 1;
  if (blamesInput) rememberFailure(crashing_, std::ranges::find_if(queues_, &LaneQueue::busy)->inputHash);
  giveUp(cause, blamesInput ? "Navigation and completion return when the source changes"
                            : "It will be started again");
}

void ClangClient::giveUp(const std::string& cause, std::string_view outlook, const std::string& cure) {
  problem_ = fmt::format("{}. {}.{}", cause, outlook, cure.empty() ? "" : " " + cure + ".");
  briefProblem_ = cause + ". " + (cure.empty() ? "`oclsp doctor` tests libclang" : cure);
  const Milliseconds pause = restarts_.failed();
  nextStart_ = std::chrono::steady_clock::now() + pause;
  if (pause.count() == 0) notice_(problem_);
  stop();
}

void ClangClient::stop() {
  process_.reset();
  for (LaneQueue& queue : queues_) {
    if (std::exchange(queue.busy, false)) finish(queue.running, nullptr);
    queue.deadline->cancel();
  }
  dispatch();
}

void ClangClient::finish(std::weak_ptr<ClangJob> job, ReplyPtr reply) {
  loop_.post([job = std::move(job), reply = std::move(reply)] {
    if (const auto alive = job.lock()) alive->done(reply);
  });
}

}  // namespace oclsp::analysis
