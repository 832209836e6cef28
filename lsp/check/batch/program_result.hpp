// The whole check of one program on one device, and the report that many of them make together.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lsp/check/batch/report.hpp"
#include "lsp/check/builder.hpp"
#include "lsp/check/coverage/kernel_coverage.hpp"
#include "lsp/check/unit_preparer.hpp"

namespace oclsp {

/// The server keeps one for each program of the workspace, so it holds no prepared units, and hashes in
/// place of texts.
struct ProgramResult {
  Builder builder;
  std::vector<Diagnostic> diagnostics;
  std::vector<KernelReport> kernels;
  /// For each unit.
  std::vector<UnitCoverage> coverage;
  /// The documents that the units are made of, each with the hash of the text that was built.
  std::map<SourceId, size_t> files;
  /// The base name of each header that was looked for, found or not: `b.h` for `a/b.h`.
  std::set<std::string, std::less<>> soughtNames;
  /// The folders in those names: `a` for `a/b.h`.
  std::set<std::string, std::less<>> soughtFolders;
  /// For each unit. They know the device's macros.
  std::vector<UnitPreparer> preparers;
  /// Of the texts that were built, and of where each include led.
  size_t inputHash = 0;
  /// The device gave no verdict, as after a time-out, so the same input may yet give another result.
  bool unavailable = false;

  /// Whether the program was built from another text of `source`. `hash` is from `hashOf`.
  bool differsIn(const SourceId& source, size_t hash) const;
  /// Whether creating or deleting the file or folder at `source` may change the result.
  bool mayDependOn(const SourceId& source) const;
  /// Prepares the units again, and says whether a driver would still get the same.
  bool hasSameInput() const;
};

/// Zero for null.
size_t hashOf(const TextPtr& text);

/// Compiles the program, links it if asked to, and bisects a failure that names no place.
Task<ProgramResult> checkProgram(Builder builder, bool link, bool resources);

struct BatchResult {
  /// Merged and sorted.
  Report report;
  /// What belongs to no file, such as a selector that matches nothing.
  std::set<std::string> notices;
  std::vector<DevicePtr> devices;
  /// What each document was checked on.
  std::map<SourceId, Coverage> coverage;
};

/// Adds the results to `batch`. Unless `wantedFiles` is empty, as while some builds are still to come, it
/// also says what none of them has checked.
void addResults(BatchResult& batch, std::span<const ProgramResult* const> results,
                const std::set<SourceId>& wantedFiles);

}  // namespace oclsp
