// The content of oclsp.recorded.json, spelled as in the file: paths are relative to its folder.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "base/os/path.hpp"

namespace oclsp {

/// One of the two is empty.
struct StoredPiece {
  std::string file;
  std::string text;

  auto operator<=>(const StoredPiece&) const = default;
};

struct StoredUnit {
  std::vector<StoredPiece> source;
  std::map<std::string, StoredPiece> headers;
  std::vector<std::string> options;
  std::vector<std::string> ignoreIncludes;
  std::map<std::string, std::string> replace;
  /// If its file is host code, which of the strings there.
  std::string string;

  auto operator<=>(const StoredUnit&) const = default;
};

struct StoredProgram {
  std::vector<StoredUnit> units;
  std::vector<std::string> linkOptions;
  std::string device;
  /// No recorded run has built it without an error.
  bool failed = false;

  /// The files of its units' sources, in order.
  std::vector<std::string> files() const;
  auto operator<=>(const StoredProgram&) const = default;
};

using Recording = std::vector<StoredProgram>;

/// How many ways of building the same files are kept. Each is checked on every edit.
constexpr size_t recordedVariants = 16;

/// Empty if there is no file. Throws std::runtime_error, with a message for the user, if it cannot be used.
Recording loadRecording(const Path& path);
std::string formatRecording(const Recording& recording);

struct MergedRecording {
  /// Sorted, and without repeats.
  Recording programs;
  /// How many were beyond `recordedVariants`.
  size_t leftOut = 0;
};

/// The newer programs go first where not all fit. An older one is dropped if its files are gone from `root`,
/// or if it had failed and a newer one has those files.
MergedRecording mergeRecordings(const Recording& newer, const Recording& older, const Path& root);

}  // namespace oclsp
