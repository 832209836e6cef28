// What `oclsp check` and `oclsp explain` print.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"
#include "lsp/preprocess/program.hpp"

namespace oclsp {

enum class FileState { Checked, Partly, NotChecked };

struct FileReport {
  SourceId source;
  FileState state = FileState::Checked;
  /// Empty if all of it was checked.
  std::string reason;
  size_t uncheckedKernels = 0;
  /// All that keeps it from being checked is an error in the source, which is reported.
  bool onlyBlockedByErrors = false;
};

/// What oclsp has learned about one of a host's strings.
struct StringReport {
  /// The call that builds it, or else where it begins.
  Location evidence;
  /// The expressions and macros whose values are assumed.
  std::vector<std::string> assumed;
};

struct Report {
  /// Printed in this order. One about no file has an empty source and no text.
  std::vector<Diagnostic> diagnostics;
  std::vector<KernelReport> kernels;
  /// False if something could not be checked.
  bool complete = true;
  /// The reasons for that which no diagnostic gives, such as a missing device.
  std::vector<std::string> failures;
  /// In order. Unset for `oclsp explain`.
  std::optional<std::vector<FileReport>> files;
  std::vector<ProgramPtr> programs;
  std::map<ProgramPtr, StringReport> strings;
};

}  // namespace oclsp
