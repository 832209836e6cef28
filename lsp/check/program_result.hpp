// The whole check of one program on one device, and the report that many of them make together.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"
#include "lsp/check/coverage.hpp"
#include "lsp/report/report.hpp"

namespace oclsp {

/// The server keeps one for each program of the workspace, so it holds no assembly and no text that it can
/// do without.
struct ProgramResult {
  struct File {
    /// Of the text that was built.
    size_t hash = 0;
    /// Warnings, if `#if` keeps the file out of every unit.
    std::vector<Diagnostic> skipped;
  };

  Builder builder;
  std::vector<Diagnostic> diagnostics;
  std::vector<KernelReport> kernels;
  /// Those that the units are made of.
  std::map<std::string, File> files;
  /// The last part of each name that was looked for, whether or not a file was found.
  std::set<std::string, std::less<>> soughtNames;

  /// Whether the program was built from another text of `path`. `hash` is from `hashOf`.
  bool differsIn(const std::string& path, size_t hash) const;
  /// Whether creating or deleting the file or folder at `path` may change the result.
  bool mayDependOn(const std::string& path) const;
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
  CoverageMap coverage;
};

/// Adds the results to `batch`. Each of `wantedFiles` gets a warning if `#if` keeps it out of every program,
/// on every device.
void addResults(BatchResult& batch, std::span<const ProgramResult* const> results,
                const std::set<std::string>& wantedFiles);

}  // namespace oclsp
