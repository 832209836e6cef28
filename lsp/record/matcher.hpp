// Finds the files that a host joined into a source.
//
// Tokens are compared, not bytes, so line endings, encodings, stripped comments and stringify macros make no
// difference.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "lsp/record/recording_root.hpp"

namespace oclsp {

/// A file, or else text that the host generated.
struct MatchedPiece {
  Path path;
  std::string text;
};

struct MatchedSource {
  /// Files and the generated text around them, in order.
  std::vector<MatchedPiece> fragments;
  /// The names in `#include` lines that the files have and the source lacks.
  std::set<std::string> droppedIncludes;
  /// The words of the files for which the source has other text.
  std::map<std::string, std::string> replacements;
  /// By their names in `#include` lines, the files that the host pasted in from other folders.
  std::map<std::string, Path> inlinedHeaders;
  /// For each matched file, all the files that match the same tokens equally well, itself included.
  std::map<Path, std::set<Path>> copies;
};

/// Each source is given as the bytes that the driver got.
std::map<std::string_view, MatchedSource> matchSources(const std::set<std::string_view>& sources,
                                                       const std::vector<CandidateFile>& candidates);

/// Splits generated text at each `#include` line for whose name `fileFor` returns a path.
std::vector<MatchedPiece> splitAtIncludes(std::string_view text,
                                          const std::function<Path(const std::string&)>& fileFor);

}  // namespace oclsp
