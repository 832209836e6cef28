// What a device said about a program.
#pragma once

#include <algorithm>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp {

/// A failure that names no place, and how to bring it about again.
struct Mystery {
  enum class Symptom { Crash, Hang, Error };
  Symptom symptom = Symptom::Error;
  BuildKind kind = BuildKind::Compile;
  std::vector<AssemblyPtr> units;
};

struct Verdict {
  std::vector<Diagnostic> diagnostics;
  /// Raw bytes.
  std::string log;
  std::optional<Mystery> mystery;
  /// The device was out of reach or took too long, so the same text may do better another time.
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
