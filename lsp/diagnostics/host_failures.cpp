#include "lsp/diagnostics/host_failures.hpp"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "driver/log/host_output.hpp"
#include "driver/log/host_statuses.hpp"
#include "driver/log/status.hpp"

namespace oclsp {
namespace {

/// CL_BUILD_PROGRAM_FAILURE, and its likes for a compile and a link.
constexpr std::array rejectedSourceStatuses{-11, -15, -17};
/// A source may also make a compiler run out of resources or memory.
constexpr std::array exhaustionStatuses{-5, -6};

bool blamesSource(const PrintedStatus& status) {
  return std::ranges::count(rejectedSourceStatuses, status.number) > 0 ||
         (status.call == "clBuildProgram" && std::ranges::count(exhaustionStatuses, status.number) > 0);
}

Diagnostic hostFailure(const char* code, std::string message) {
  return {.kind = DiagnosticKind::Run, .message = std::move(message), .code = code, .placed = false};
}

}  // namespace

HostFailures hostFailuresIn(std::string_view output) {
  const ParsedLog parsed = readHostOutput(output);
  // A host's "error: -54" looks like a compiler's error with no position.
  const bool hasCompilerError = std::ranges::any_of(parsed.entries, [](const LogEntry& entry) {
    return entry.severity == Severity::Error &&
           (entry.position.line > 0 || statusesIn("error: " + entry.message).empty());
  });
  if (hasCompilerError) return {};
  const std::vector<PrintedStatus> statuses = statusesIn(output);
  HostFailures failures;
  for (const PrintedStatus& status : statuses) {
    failures.diagnostics.push_back(hostFailure(
        "status", fmt::format("{} failed with {}: {}", status.call.empty() ? "a call" : status.call,
                              statusLabel(status.number), statusExplanation(status.number))));
  }
  const bool garbled = (parsed.reportsFailure || parsed.unknown || !statuses.empty()) && isGarbled(output);
  if (garbled) {
    failures.diagnostics.push_back(
        hostFailure("garbled-log",
                    "the log is garbled, so it was never filled: the host has printed uninitialised memory, "
                    "which says nothing about the kernel. Either clGetProgramBuildInfo failed, as it does if "
                    "the buffer is too small or the device is wrong, or no build took place"));
  }
  if (failures.diagnostics.empty()) return {};
  failures.diagnostics.back().notes.push_back(
      {std::nullopt, "run the host under `oclsp diagnose -- COMMAND` to see the call and its actual cause"});
  failures.replaceQuote = garbled || std::ranges::none_of(statuses, blamesSource);
  return failures;
}

}  // namespace oclsp
