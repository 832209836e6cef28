#include "lsp/cli/diagnose/unseen_run.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "driver/client/devices.hpp"
#include "driver/log/status.hpp"
#include "lsp/cli/doctor/driver_findings.hpp"
#include "lsp/record/watched_run.hpp"

namespace oclsp {
namespace {

constexpr int noPlatformStatus = -1001;

std::string_view stemOf(std::string_view path) {
  const std::string_view name = fileNameOf(path);
  return name.substr(0, name.find('.'));
}

std::optional<Location> platformSearchIn(const HostFile& host) {
  if (isLibraryFile(host.document().file())) return std::nullopt;
  const TokenBuffer tokens(host.text()->view());
  for (const TokenRef token : tokens.all()) {
    const bool isCall =
        token.isAnyOf({"clGetPlatformIDs", "get_platforms", "create_some_context"}) && token.next().is("(");
    if (isCall || tokens.text().substr(token.span.begin).starts_with("Platform::get"))
      return host.locate(token.span);
  }
  return std::nullopt;
}

/// With no stack to go by, it is the first such call in the host file that the command is named after, or in
/// the only one that has any.
Location platformSearch(std::span<const std::string> command, RunSources& sources) {
  std::vector<Location> calls;
  for (const HostFilePtr& host : sources.hosts()) {
    const std::optional<Location> call = platformSearchIn(*host);
    if (!call) continue;
    calls.push_back(*call);
    if (std::ranges::count(command, stemOf(host->document().name()), stemOf) > 0) return *call;
  }
  return calls.size() == 1 ? calls.front() : Location();
}

}  // namespace

Diagnostic uncheckedRun(const std::string& reason) {
  return {.kind = DiagnosticKind::NotChecked,
          .severity = Severity::Warning,
          .message = "not checked: " + reason,
          .code = notCheckedCode};
}

Diagnostic explainUnseenRun(std::span<const std::string> command, int status, RunSources& sources) {
  EventLoop loop;
  const auto compiler = startWorkers(loop, {.likeHostProgram = true});
  const Machine machine{"", waitFor<DeviceListing>(loop, [&](auto done) { compiler->list("", done); })};
  const std::vector<DriverReport>& drivers = machine.listing.drivers;
  if (std::ranges::any_of(drivers, [](const DriverReport& driver) { return !driver.platforms.empty(); })) {
    return uncheckedRun(
        "no OpenCL call was seen. Either the command made none, or it changed its environment, or its loader "
        "found no platform or has no layers" +
        std::string(noteOnLayers()));
  }
  Diagnostic diagnostic{
      .kind = DiagnosticKind::Run,
      .location = platformSearch(command, sources),
      .message = fmt::format(
          "there is no OpenCL platform, so clGetPlatformIDs fails with {}: {}", statusLabel(noPlatformStatus),
          drivers.empty() ? "no driver is registered" : "no registered driver can be loaded"),
      .code = "no-platform"};
  if (status == 0 && diagnostic.location.source.empty())
    diagnostic = uncheckedRun("no OpenCL call was seen, and " + diagnostic.message);
  for (const DoctorFinding& finding : examineDrivers(machine)) {
    if (finding.health == Health::Good) continue;
    diagnostic.notes.push_back({std::nullopt, finding.withAdvice()});
  }
  return diagnostic;
}

}  // namespace oclsp
