#include "driver/client/worker.hpp"

#include <algorithm>
#include <string_view>
#include <utility>
#include <variant>

#include <fmt/core.h>

#include "base/os/installation.hpp"
#include "base/strings.hpp"
#include "driver/wire/tuning.hpp"

namespace oclsp {
namespace {

using Reason = wire::DeathReason;

constexpr int commandNotFound = 127;

/// The last few lines, as one, without a closing full stop.
std::string lastWords(std::string_view output) {
  constexpr size_t mostLines = 3;
  constexpr size_t mostBytes = 600;
  output = output.substr(output.size() - std::min(output.size(), mostBytes));
  std::vector<std::string> lines;
  for (const std::string_view line : split(output, '\n')) {
    if (!trim(line).empty()) lines.push_back(printable(trim(line)));
  }
  if (lines.size() > mostLines) lines.erase(lines.begin(), lines.end() - mostLines);
  std::string words = join(lines, " ");
  if (words.ends_with('.')) words.pop_back();
  return words;
}

std::string withOutput(const std::string& clause, std::string_view output) {
  const std::string words = lastWords(output);
  return words.empty() ? clause : clause + " (" + words + ")";
}

}  // namespace

std::string describeFailedStart(const wire::Died& death) {
  if (death.reason == Reason::Unreachable)
    return death.cause.substr(0, death.cause.find_last_not_of('.') + 1);
  if (death.reason == Reason::Deadline) {
    return fmt::format("it did not answer within {} s", tuning::startTime().count());
  }
  return withOutput("it " + death.cause, death.lastOutput);
}

Worker::Worker(EventLoop& loop, WorkerHost host, WorkerListener listener)
    : host_(std::move(host)), listener_(std::move(listener)), silence_(loop) {
  process_ = std::make_shared<ChildProcess>(
      loop, host_.command,
      ProcessCallbacks{std::bind_front(&Worker::receive, this), std::bind_front(&Worker::ended, this)});
  const Milliseconds half = Milliseconds(tuning::startTime()) / 2;
  expectAnswer(half, half, [this] {
    giveUp(
        fmt::format("{} did not answer within {} s. Check that `{}` starts it without asking for anything.",
                    title(), tuning::startTime().count(), join(host_.command, " ")));
  });
}

void Worker::load(const std::string& library, bool withProperties) {
  ask(wire::LoadDriver{library, withProperties, tuning::startTime(), host_.confine, host_.likeHostProgram,
                       host_.offline},
      tuning::startTime());
}

void Worker::open(const Device& device, bool warmUp) {
  const DeviceAddress& address = device.address;
  ask(wire::OpenDevice{address.platform, address.device, device.name, warmUp, tuning::startTime()},
      tuning::startTime());
}

void Worker::build(BuildRequest request) {
  for (UnitSource& unit : request.units) {
    for (EmbeddedHeader& header : unit.headers) {
      const TextPtr held = std::exchange(headers_[header.name], header.text);
      if (held && (held == header.text || held->view() == header.text->view())) header.text = nullptr;
    }
  }
  const Milliseconds timeout = request.timeout;
  ask(wire::StartBuild{std::move(request)}, timeout);
}

void Worker::ask(const wire::WorkerMessage& message, Milliseconds timeout) {
  if (!process_) return;
  process_->write(wire::encode(message));
  expectAnswer(timeout, tuning::startTime(), [this] { giveUp(title() + " has stopped answering."); });
}

// Two timers, because one alone would be overdue as soon as this process wakes from being suspended.
void Worker::expectAnswer(Milliseconds expected, Milliseconds grace, std::function<void()> silent) {
  silence_.start(expected, [this, grace, silent = std::move(silent)] { silence_.start(grace, silent); });
}

void Worker::receive(std::string_view bytes) {
  reader_.feed(bytes);
  const auto garbled = [this] {
    giveUp(fmt::format(
        "{} sent something that oclsp cannot read. Check that nothing else writes to the output of `{}`.",
        title(), join(host_.command, " ")));
  };
  const std::weak_ptr alive = process_;
  while (auto packet = reader_.next()) {
    auto message = wire::decode(*packet);
    if (!message || std::holds_alternative<wire::Hello>(*message) == greeted_) return garbled();
    if (!std::exchange(greeted_, true)) {
      std::string unfit = whyUnfit(std::get<wire::Hello>(*message));
      if (!unfit.empty()) return giveUp(std::move(unfit));
    }
    tell(std::move(*message));
    if (alive.expired()) return;
  }
  if (reader_.broken()) garbled();
}

void Worker::ended(const ProcessEnd& end) {
  if (host_.remote.empty() && (greeted_ || end.kind == ExitKind::Crashed || end.kind == ExitKind::Killed)) {
    return tell(wire::Died{Reason::Outside, end.describe(), end.lastErrorOutput});
  }
  if (!greeted_) return giveUp(whyNotStarted(end));
  giveUp(withOutput(fmt::format("The connection to the remote \"{}\" was lost", host_.remote),
                    end.lastErrorOutput) +
         ". The next build connects again.");
}

std::string Worker::whyNotStarted(const ProcessEnd& end) const {
  const bool notFound = end.exitedWith(commandNotFound);
  const std::string what =
      withOutput(fmt::format("`{}` {}", join(host_.command, " "), end.describe()), end.lastErrorOutput);
  if (host_.remote.empty()) return what + ". It is a part of oclsp: install oclsp again.";
  return fmt::format("The remote \"{}\" cannot be reached: {}. {}", host_.remote, what,
                     notFound ? "Install oclsp there, and name oclsp-driver by its full path."
                              : "Check that the command works in a terminal without asking for anything.");
}

std::string Worker::whyUnfit(const wire::Hello& hello) const {
  if (hello.revision != wire::revision) {
    std::string cure = "Install oclsp again.";
    if (!host_.remote.empty()) {
      cure = hello.revision < wire::revision
                 ? fmt::format("Upgrade oclsp on {} to {}.", host_.remote, version())
                 : fmt::format("Upgrade oclsp on this machine to {}.", printable(hello.version));
    }
    return fmt::format("{} is version {} (protocol {}), which oclsp {} (protocol {}) cannot use. {}", title(),
                       printable(hello.version), hello.revision, version(), wire::revision, cure);
  }
  return hello.problem.empty() ? "" : title() + " cannot work. " + printable(hello.problem);
}

std::string Worker::title() const {
  return host_.remote.empty() ? "oclsp-driver" : "oclsp-driver on " + host_.remote;
}

void Worker::giveUp(std::string explanation) {
  tell(wire::Died{Reason::Unreachable, std::move(explanation)});
}

void Worker::tell(wire::WorkerMessage message) {
  if (!std::holds_alternative<wire::UnitCompiled>(message)) silence_.cancel();
  if (std::holds_alternative<wire::Died>(message)) process_.reset();
  const WorkerListener listener = listener_;
  listener(std::move(message));
}

}  // namespace oclsp
