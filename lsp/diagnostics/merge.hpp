// Joins what several devices and variants say about the same files.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "lsp/diagnostics/diagnostic.hpp"

namespace oclsp {

/// What a file was checked on.
struct Coverage {
  std::vector<DevicePtr> devices;
  std::vector<std::string> variants;
};

/// Diagnostics with one place, severity and meaning become one, with their devices and variants joined.
/// `scope`, such as "only on A; variant double", names the devices when only some give the diagnostic, and
/// the variants whenever the file has named ones. The result is sorted by document and position. A document
/// keeps at most limits::diagnosticsPerFile, errors first, and then the last one names the limit.
std::vector<Diagnostic> mergeDiagnostics(std::vector<Diagnostic> diagnostics,
                                         const std::function<Coverage(const SourceId& document)>& coverageOf);

/// Drops each warning without a position whose message also occurs with one. AMD's compiler reports a loop
/// that it could not unroll, and its back end does so again without knowing where.
void dropUnplacedRepeats(std::vector<Diagnostic>& diagnostics);

}  // namespace oclsp
