#include "lsp/check/builder.hpp"

#include <cstdlib>

#include <fmt/core.h>

#include "base/console.hpp"
#include "base/paths.hpp"

namespace oclsp {
namespace {

/// With OCLSP_TRACE set, each build that ends gets a line on standard error.
std::function<void(BuildOutcome)> traced(const Builder& builder, const BuildRequest& request,
                                         std::function<void(BuildOutcome)> done) {
  static const bool tracing = std::getenv("OCLSP_TRACE") != nullptr;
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
                  kinds[static_cast<int>(request.kind)], fileNameOf(builder.program->units.front().path),
                  bytes, builder.device->label());
  return [what, done = std::move(done)](BuildOutcome outcome) {
    const std::chrono::duration<double, std::milli> inside = outcome.elapsed;
    complain(fmt::format("{}: {:.2f} ms in the driver", what, inside.count()));
    done(std::move(outcome));
  };
}

}  // namespace

Builder Builder::with(Urgency other) const {
  Builder copy = *this;
  copy.urgency = other;
  return copy;
}

BuildKind Builder::compileKind() const {
  return device->traits.compilesSeparately ? BuildKind::Compile : BuildKind::Build;
}

BuildRequest Builder::requestFor(BuildKind kind, std::span<const AssemblyPtr> units) const {
  BuildRequest request{.kind = kind, .timeout = program->timeout};
  for (const AssemblyPtr& unit : units) request.units.push_back(unit->source);
  if (kind == BuildKind::Link) {
    request.linkOptions = joinOptions(program->linkOptions);
    request.library = program->library;
  }
  return request;
}

Callback<BuildOutcome> Builder::run(const BuildRequest& request) const {
  if (builds != nullptr) ++*builds;
  return Callback<BuildOutcome>([this, &request](std::function<void(BuildOutcome)> done) {
    return devices->build(device, request, urgency, traced(*this, request, std::move(done)));
  });
}

Callback<std::vector<DevicePtr>> Builder::allDevices() const {
  return Callback<std::vector<DevicePtr>>([this](std::function<void(std::vector<DevicePtr>)> done) {
    devices->list(device->address.remote, [done](const DeviceListing& listing) { done(listing.devices); });
    return Ticket();
  });
}

Callback<bool> Builder::yield() const {
  return Callback<bool>([this](std::function<void(bool)> done) {
    loop->post([done] { done(true); });
    return Ticket();
  });
}

void Builder::sign(std::vector<Diagnostic>& diagnostics) const {
  for (Diagnostic& diagnostic : diagnostics) {
    diagnostic.devices = {device};
    if (!program->variant.empty()) diagnostic.variants = {program->variant};
  }
}

std::string joinOptions(std::span<const DriverOption> options) {
  std::string joined;
  for (const DriverOption& option : options) joined.append(joined.empty() ? "" : " ").append(option.text);
  return joined;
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
