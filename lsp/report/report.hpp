// What `oclsp check` and `oclsp explain` print.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

enum class ReportFormat { Text, Json, Sarif };

struct Report {
  /// Printed in this order. One about no file has an empty path and no text.
  std::vector<Diagnostic> diagnostics;
  std::vector<KernelReport> kernels;
  /// False if something could not be checked.
  bool complete = true;
};

/// "json" or "sarif"; any other name gives text.
ReportFormat reportFormatNamed(std::string_view name);

/// Leaves out InHeader diagnostics, and gives paths relative to the working directory where they lie below
/// it. Text has no summary line, so an empty report is an empty string. Only text uses `colour`.
std::string renderReport(const Report& report, ReportFormat format, bool colour);

}  // namespace oclsp
