#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/event_loop.hpp"
#include "base/os/child_process.hpp"
#include "base/packet.hpp"
#include "driver/wire/messages.hpp"

namespace oclsp {

/// Where workers run.
struct WorkerHost {
  /// Empty for this machine.
  std::string remote;
  std::vector<std::string> command;
  /// As in `wire::LoadDriver`.
  bool confine = true;
  bool likeHostProgram = false;
  std::optional<OfflineVendor> offline;
};

/// The connection to one `oclsp-driver`, which ends with this object.
class Worker {
 public:
  /// Gets a compatible `Hello` first, and `Died` last, however the worker ends. It may destroy the worker.
  using WorkerListener = std::function<void(wire::WorkerMessage)>;

  Worker(EventLoop& loop, WorkerHost host, WorkerListener listener);

  void setListener(WorkerListener listener) { listener_ = std::move(listener); }

  void load(const std::string& library, bool withProperties);
  void open(const Device& device, bool warmUp);
  void build(BuildRequest request);

 private:
  void ask(const wire::WorkerMessage& message, Milliseconds timeout);
  /// Calls `silent` if nothing is heard for `expected`, and then for `grace`.
  void expectAnswer(Milliseconds expected, Milliseconds grace, std::function<void()> silent);
  void receive(std::string_view bytes);
  void ended(const ProcessEnd& end);
  std::string whyNotStarted(const ProcessEnd& end) const;
  std::string whyUnfit(const wire::Hello& hello) const;
  /// "oclsp-driver", and where.
  std::string title() const;
  void giveUp(std::string explanation);
  void tell(wire::WorkerMessage message);

  WorkerHost host_;
  WorkerListener listener_;
  PacketReader reader_;
  bool greeted_ = false;
  /// The headers that the worker holds.
  std::map<std::string, TextPtr> headers_;
  /// The worker enforces deadlines itself. This is for when it cannot be heard.
  Timer silence_;
  /// Shared so that `receive` can see whether a listener has destroyed the worker.
  std::shared_ptr<ChildProcess> process_;
};

/// A clause for a worker that died before it could build, such as "it was killed by SIGSEGV".
std::string describeFailedStart(const wire::Died& death);

}  // namespace oclsp
