// What `oclsp check` and `oclsp explain` print.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/source/program.hpp"

namespace oclsp {

enum class ReportFormat { Text, Json, Sarif };

struct FileReport {
  enum class State { Checked, Partly, NotChecked };

  std::string path;
  State state = State::Checked;
  /// Empty if all of it was checked.
  std::string reason;
  size_t uncheckedKernels = 0;
  /// All that keeps it from being checked is an error in the source, which is reported.
  bool awaitsMending = false;
};

struct Report {
  /// Printed in this order. One about no file has an empty path and no text.
  std::vector<Diagnostic> diagnostics;
  std::vector<KernelReport> kernels;
  /// False if something could not be checked.
  bool complete = true;
  /// The reasons for that which no diagnostic gives, such as a missing device.
  std::vector<std::string> failures;
  /// In order. Only a check has them.
  std::optional<std::vector<FileReport>> files;
  std::vector<ProgramPtr> programs;
};

/// "json" or "sarif"; any other name gives text.
ReportFormat reportFormatNamed(std::string_view name);

/// Leaves out InHeader diagnostics, and gives paths relative to the working directory where they lie below
/// it. Text has no summary line, so an empty report is an empty string. Only text uses `colour`.
std::string renderReport(const Report& report, ReportFormat format, bool colour);

}  // namespace oclsp
