// What a device said about a program.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp {

enum class FailureSymptom { Crash, Hang, Error };

/// A failure for which the driver gave no position, and the build that reproduces it.
struct UnlocatedFailure {
  FailureSymptom symptom = FailureSymptom::Error;
  BuildKind kind = BuildKind::Compile;
  std::vector<PreparedUnitPtr> units;
};

/// The result of one compile or link, placed in the user's sources.
struct Verdict {
  std::vector<Diagnostic> diagnostics;
  /// Raw bytes.
  std::string log;
  std::optional<UnlocatedFailure> unlocated;
  /// The device could not be reached or timed out, so building the same text again may succeed.
  bool unavailable = false;
};

struct LinkVerdict {
  /// One for each unit, as far as the build came.
  std::vector<Verdict> compiles;
  Verdict link;
  std::vector<KernelReport> kernels;
};

inline bool isError(const Diagnostic& diagnostic) {
  return diagnostic.severity == Severity::Error;
}

inline bool hasErrors(std::span<const Diagnostic> diagnostics) {
  return std::ranges::any_of(diagnostics, isError);
}

/// Whether the diagnostic says that the check did not happen, and nothing about the source.
inline bool preventsCheck(const Diagnostic& diagnostic) {
  return isError(diagnostic) &&
         (diagnostic.kind == DiagnosticKind::NotChecked || diagnostic.kind == DiagnosticKind::Settings);
}

}  // namespace oclsp
