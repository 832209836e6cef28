#include "lsp/server/status_reporter.hpp"

#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/insight/device_table.hpp"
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

struct StatusNotification {
  static constexpr std::string_view method = "oclsp/status";
  struct Params {
    std::string state;
    std::string message;
    std::vector<DeviceSummary> devices;
    std::string variant;
    size_t builds = 0;
    OCLSP_JSON(state, message, devices, variant, builds)
  };
};

const char* nameOf(CheckStatus::State state) {
  if (state == CheckStatus::State::Building) return "building";
  return state == CheckStatus::State::Idle ? "idle" : "unavailable";
}

std::string describeWork(const CheckStatus& status) {
  std::vector<std::string> labels;
  labels.reserve(status.devices.size());
  for (const DevicePtr& device : status.devices) labels.push_back(shortLabel(*device));
  return labels.empty() ? "starting the driver" : "on " + join(labels, ", ");
}

}  // namespace

void StatusReporter::report(CheckStatus status) {
  latest_ = std::move(status);
  send();
}

void StatusReporter::setWorkHeld(bool held) {
  if (std::exchange(workHeld_, held) != held) send();
}

void StatusReporter::send() {
  CheckStatus status = latest_;
  if (workHeld_) status.state = CheckStatus::State::Building;
  if (sent_ == status) return;
  sent_ = status;

  if (status.state != CheckStatus::State::Building) {
    endProgress();
  } else if (token_.empty() && !progressDelay_.pending() &&
             session_.clientSupports("window.workDoneProgress")) {
    progressDelay_.start(progressDelay, [this] { beginProgress(); });
  }

  StatusNotification::Params params{nameOf(status.state), status.message, {}, status.variant, status.builds};
  for (const DevicePtr& device : status.devices) {
    params.devices.push_back({device->name, device->platform, shortLabel(*device), device->selector});
  }
  session_.router().notify<StatusNotification>(params);
}

void StatusReporter::beginProgress() {
  token_ = "oclsp/build/" + std::to_string(++tokens_);
  session_.router().request<protocol::CreateProgressRequest>({token_}, [this, token = token_](auto created) {
    if (!created) return;
    protocol::Router& router = session_.router();
    router.notify<protocol::ProgressNotification>(
        {token, {"begin", "Building OpenCL", describeWork(latest_)}});
    // The client keeps a token until it ends, so one that came too late is ended at once.
    if (token != token_) return router.notify<protocol::ProgressNotification>({token, {"end"}});
    progressShown_ = true;
  });
}

void StatusReporter::endProgress() {
  progressDelay_.cancel();
  if (std::exchange(progressShown_, false))
    session_.router().notify<protocol::ProgressNotification>({token_, {"end"}});
  token_.clear();
}

}  // namespace oclsp
