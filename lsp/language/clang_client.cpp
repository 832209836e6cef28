#include "lsp/language/clang_client.hpp"

#include <algorithm>
#include <csignal>
#include <utility>

#include <fmt/core.h>

#include "base/installation.hpp"
#include "base/strings.hpp"

namespace oclsp::language {
namespace {

/// Questions wait out a pause up to this long, and fail during a longer one.
constexpr Milliseconds longestWait{1000};
constexpr size_t deadlyKept = 8;
/// How a shell or the dynamic linker says that a program could not be run.
constexpr int notRunnable = 127;

bool sameTexts(const Inquiry& left, const Inquiry& right) {
  return left.question.arguments == right.question.arguments &&
         std::ranges::equal(left.texts, right.texts, {}, &Text::view, &Text::view);
}

void keepDeadly(std::deque<Inquiry>& kept, const Inquiry& inquiry) {
  kept.push_back(inquiry);
  if (kept.size() > deadlyKept) kept.pop_front();
}

}  // namespace

bool Inquiry::sameAs(const Inquiry& other) const {
  return sameTexts(*this, other) && archived(question) == archived(other.question);
}

ClangClient::ClangClient(EventLoop& loop, std::function<void(const std::string&)> notice)
    : loop_(loop), notice_(std::move(notice)), pause_(loop) {
  for (Queue& queue : queues_) queue.deadline = std::make_unique<Timer>(loop);
}

Ticket ClangClient::ask(Inquiry inquiry, Answered done) {
  Queue& queue = queues_.at(static_cast<size_t>(inquiry.question.lane));
  auto job = std::make_shared<Job>(Job{std::move(inquiry), std::move(done)});
  queue.waiting.push_back(job);
  dispatch();
  return job;
}

void ClangClient::dispatch() {
  const auto pause = std::chrono::ceil<Milliseconds>(nextStart_ - Clock::now());
  const bool paused = !process_ && pause.count() > 0;
  if (paused && pause <= longestWait) return pause_.start(pause, [this] { dispatch(); });
  for (Queue& queue : queues_) {
    while (!queue.sent && !queue.waiting.empty()) {
      const std::shared_ptr<Job> job = queue.waiting.front().lock();
      queue.waiting.pop_front();
      if (!job) continue;
      paused || isDeadly(job->inquiry) ? finish(job, std::nullopt) : send(queue, job);
    }
  }
}

bool ClangClient::isDeadly(const Inquiry& inquiry) const {
  const auto isSame = [&](const Inquiry& deadly) { return sameTexts(deadly, inquiry); };
  return std::ranges::any_of(crashing_, isSame) || std::ranges::any_of(slow_, isSame);
}

void ClangClient::send(Queue& queue, const std::shared_ptr<Job>& job) {
  if (!process_) {
    reader_ = {};
    process_ = std::make_unique<ChildProcess>(
        loop_, std::vector{helperProgram("oclsp-clang")},
        ChildProcess::Callbacks{[this](std::string_view bytes) { received(bytes); },
                                [this](const ProcessEnd& end) { ended(end); }});
  }
  std::vector<std::string_view> texts;
  texts.reserve(job->inquiry.texts.size());
  for (const TextPtr& text : job->inquiry.texts) texts.push_back(text->view());
  process_->write(encodePacket(archived(job->inquiry.question), texts));
  queue.running = job;
  queue.sent = job->inquiry;
  queue.deadline->startAwake(job->inquiry.timeout, [this, &queue] {
    const double seconds = std::chrono::duration<double>(queue.sent->timeout).count();
    keepDeadly(slow_, *queue.sent);
    giveUp(
        fmt::format("libclang took more than {:g} seconds to read this program, and was stopped. Navigation "
                    "and completion return when the source changes or is saved.",
                    seconds));
  });
}

void ClangClient::received(std::string_view bytes) {
  reader_.feed(bytes);
  while (std::optional<Packet> packet = reader_.next()) {
    const auto lane = static_cast<size_t>(restored<Lane>(packet->json).value_or(Lane{laneCount}));
    if (lane >= laneCount || !queues_[lane].sent || packet->attachments.size() != 1) {
      return giveUp("oclsp-clang gave an answer that oclsp cannot read. Install oclsp again.");
    }
    Queue& queue = queues_[lane];
    queue.sent.reset();
    queue.deadline->cancel();
    restarts_.succeeded();
    finish(queue.running, std::move(packet->attachments.front()));
  }
  if (reader_.broken()) return giveUp("oclsp-clang wrote something that is no answer. Install oclsp again.");
  dispatch();
}

void ClangClient::ended(const ProcessEnd& end) {
  const std::vector<std::string_view> lines = split(trim(end.lastErrorOutput), '\n');
  const std::string cause =
      "oclsp-clang " + end.describe() + (lines.empty() ? "" : " (" + printable(lines.back()) + ")");
  const bool signalled = end.kind == ProcessEnd::Kind::Signalled;
  if (end.kind == ProcessEnd::Kind::NotStarted || (!signalled && end.code == notRunnable)) {
    return giveUp(
        cause +
        ". Diagnostics work without it. For navigation and completion, install libclang 14 or later; "
        "`oclsp doctor` says more.");
  }
  const auto busy = [](const Queue& queue) { return queue.sent.has_value(); };
  const bool fromOutside = signalled && (end.code == SIGKILL || end.code == SIGTERM);
  const bool blamed = !fromOutside && std::ranges::count_if(queues_, busy) == 1;
  if (blamed) keepDeadly(crashing_, *std::ranges::find_if(queues_, busy)->sent);
  giveUp(cause + (blamed ? ". Navigation and completion return when the source changes."
                         : ". It will be started again."));
}

void ClangClient::giveUp(std::string problem) {
  process_.reset();
  problem_ = std::move(problem);
  const Milliseconds pause = restarts_.failed();
  nextStart_ = Clock::now() + pause;
  if (pause.count() == 0) notice_(problem_);
  for (Queue& queue : queues_) {
    if (queue.sent) finish(queue.running, std::nullopt);
    queue.sent.reset();
    queue.deadline->cancel();
  }
  dispatch();
}

void ClangClient::finish(std::weak_ptr<Job> job, std::optional<std::string> answer) {
  loop_.post([job = std::move(job), answer = std::move(answer)]() mutable {
    if (const auto alive = job.lock()) alive->done(std::move(answer));
  });
}

}  // namespace oclsp::language
