#include "lsp/server/status_reporter.hpp"

#include <utility>
#include <vector>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/ide/devices/short_label.hpp"
#include "protocol/window.hpp"

namespace oclsp {
namespace {

constexpr Milliseconds progressDelay{750};

struct DeviceSummary {
  std::string name;
  std::string platform;
  std::string label;
  std::string selector;
  OCLSP_JSON(name, platform, label, selector)
};

struct ProgramCount {
  size_t done = 0;
  size_t total = 0;
  OCLSP_JSON(done, total)
};

struct StatusNotification {
  static constexpr std::string_view method = "oclsp/status";
  struct Params {
    std::string state;
    std::string message;
    std::vector<DeviceSummary> devices;
    std::string variant;
    size_t builds = 0;
    std::optional<ProgramCount> workspace;
    OCLSP_JSON(state, message, devices, variant, builds, workspace)
  };
};

const char* nameOf(CheckState state) {
  if (state == CheckState::Building) return "building";
  return state == CheckState::Idle ? "idle" : "unavailable";
}

std::string describeWork(const CheckStatus& status) {
  const auto labels = collect(status.devices, [](const DevicePtr& device) { return shortLabel(*device); });
  return labels.empty() ? "starting the driver" : "on " + join(labels, ", ");
}

}  // namespace

StatusReporter::StatusReporter(EventLoop& loop, const Client& client,
                               std::function<void()> cancelWorkspaceCheck)
    : client_(client), progressDelay_(loop) {
  client.router().on<protocol::CancelProgressNotification>(
      [this, cancel = std::move(cancelWorkspaceCheck)](const auto& params) {
        if (aboutWorkspace_ && params.token == token_) cancel();
      });
}

void StatusReporter::report(CheckStatus status) {
  latest_ = std::move(status);
  send();
}

void StatusReporter::setWorkHeld(bool held) {
  if (std::exchange(workHeld_, held) != held) send();
}

void StatusReporter::send() {
  CheckStatus status = latest_;
  if (workHeld_) status.state = CheckState::Building;
  if (sent_ == status) return;
  const bool advanced = sent_ && sent_->workspace != status.workspace;
  sent_ = status;

  if (std::exchange(aboutWorkspace_, status.workspace.has_value()) != status.workspace.has_value())
    endProgress();
  if (status.state != CheckState::Building) {
    endProgress();
  } else if (progressShown_) {
    if (advanced) sendProgress("report");
  } else if (token_.empty() && !progressDelay_.pending() && client_.supports("window.workDoneProgress")) {
    progressDelay_.start(progressDelay, [this] { beginProgress(); });
  }

  StatusNotification::Params params{nameOf(status.state), status.message, {}, status.variant, status.builds};
  for (const DevicePtr& device : status.devices) {
    params.devices.push_back({device->name, device->platform, shortLabel(*device), device->selector});
  }
  if (status.workspace) params.workspace = {status.workspace->done, status.workspace->total};
  client_.router().notify<StatusNotification>(params);
}

void StatusReporter::beginProgress() {
  token_ = "oclsp/build/" + std::to_string(++tokens_);
  client_.router().request<protocol::CreateProgressRequest>({token_}, [this, token = token_](auto created) {
    if (!created) return;
    if (token == token_) {
      progressShown_ = true;
      return sendProgress("begin");
    }
    // The client keeps a token until it ends, so one that came too late is ended at once.
    client_.router().notify<protocol::ProgressNotification>({token, {"begin", "Building OpenCL"}});
    client_.router().notify<protocol::ProgressNotification>({token, {"end"}});
  });
}

void StatusReporter::sendProgress(const char* kind) const {
  protocol::WorkDoneProgress value{kind, "Building OpenCL", describeWork(latest_)};
  if (const std::optional<WorkspaceProgress>& count = latest_.workspace) {
    value.title = "Checking all kernels";
    value.message =
        count->total == 0 ? "looking for them" : fmt::format("{} of {}", count->done, count->total);
    value.cancellable = true;
    value.percentage = count->total == 0 ? 0 : static_cast<unsigned>(100 * count->done / count->total);
  }
  if (value.kind != "begin") value.title.reset();
  client_.router().notify<protocol::ProgressNotification>({token_, value});
}

void StatusReporter::endProgress() {
  progressDelay_.cancel();
  if (std::exchange(progressShown_, false))
    client_.router().notify<protocol::ProgressNotification>({token_, {"end"}});
  token_.clear();
}

}  // namespace oclsp
