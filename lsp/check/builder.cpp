#include "lsp/check/builder.hpp"

#include <algorithm>
#include <iterator>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/os/console.hpp"
#include "base/os/process.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// With OCLSP_TRACE set, each build that ends gets a line on standard error.
std::function<void(BuildOutcome)> traced(const Builder& builder, const BuildRequest& request,
                                         std::function<void(BuildOutcome)> done) {
  static const bool tracing = environmentVariable("OCLSP_TRACE").has_value();
  if (!tracing) return done;
  constexpr const char* urgencies[] = {"keystroke", "dependent", "background"};
  constexpr const char* kinds[] = {"compile", "link", "build"};
  size_t bytes = 0;
  for (const UnitSource& unit : request.units) {
    bytes += unit.main->size();
    for (const EmbeddedHeader& header : unit.headers) bytes += header.text->size();
  }
  const std::string what =
      fmt::format("{} {} of {} ({} bytes) on {}", urgencies[static_cast<int>(builder.urgency)],
                  kinds[static_cast<int>(request.kind)], builder.program->units.front().source.name(), bytes,
                  builder.device->label());
  return [what, done = std::move(done)](BuildOutcome outcome) {
    const std::chrono::duration<double, std::milli> inside = outcome.elapsed;
    complain(outcome.cached ? what + ": from the cache"
                            : fmt::format("{}: {:.2f} ms in the driver", what, inside.count()));
    done(std::move(outcome));
  };
}

}  // namespace

Builder Builder::with(Urgency other) const {
  Builder copy = *this;
  copy.urgency = other;
  return copy;
}

BuildRequest Builder::requestFor(BuildKind kind, std::span<const PreparedUnitPtr> units) const {
  BuildRequest request{.kind = kind, .timeout = program->timeout};
  for (const PreparedUnitPtr& unit : units) request.units.push_back(unit->source);
  if (kind == BuildKind::Link) {
    request.linkOptions = joinOptions(program->linkOptions);
    request.library = program->library;
  }
  return request;
}

Callback<BuildOutcome> Builder::run(const BuildRequest& request) const {
  if (builds != nullptr) ++*builds;
  return Callback<BuildOutcome>([this, &request](std::function<void(BuildOutcome)> done) {
    return compiler->build(device, request, urgency, traced(*this, request, std::move(done)));
  });
}

Callback<std::vector<DevicePtr>> Builder::allDevices() const {
  return Callback<std::vector<DevicePtr>>([this](std::function<void(std::vector<DevicePtr>)> done) {
    DeviceQuery targets{.selectors = program->devices.selectors, .lenient = true};
    std::erase_if(targets.selectors, [](const std::string& each) { return !contains(each, "@"); });
    const auto addTargets = [compiler = compiler, targets, done](const DeviceListing& listing) {
      if (targets.selectors.empty()) return done(listing.devices);
      compiler->select(targets, [devices = listing.devices, done](const DeviceSelection& selection) {
        std::vector<DevicePtr> all = devices;
        std::ranges::copy_if(selection.devices, std::back_inserter(all), &Device::isOffline);
        done(std::move(all));
      });
    };
    compiler->list(device->address.remote, addTargets);
  });
}

void Builder::attribute(std::span<Diagnostic> diagnostics) const {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.devices = {device};
    if (!program->variant.empty()) diagnostic.variants = {program->variant};
  }
}

void Builder::addTo(Coverage& coverage) const {
  addDevice(coverage.devices, device);
  if (!program->variant.empty()) addOnce(coverage.variants, program->variant);
}

void addDevice(std::vector<DevicePtr>& devices, const DevicePtr& device) {
  if (std::ranges::count(devices, device->address, &Device::address) == 0) devices.push_back(device);
}

UnitSource emptyKernel(std::string options) {
  return {makeText("__kernel void oclsp_empty(void) {}\n"), {}, std::move(options)};
}

const StepResult* lastStep(const BuildOutcome& outcome) {
  const auto* finished = std::get_if<Finished>(&outcome.end);
  if (finished == nullptr) return nullptr;
  if (finished->link) return &*finished->link;
  return outcome.compiles.empty() ? nullptr : &outcome.compiles.back();
}

}  // namespace oclsp
