// Maps positions between the text that a compiler gets and the user's sources.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/syntax/location.hpp"

namespace oclsp {

class SourceFile;

/// A run of generated text with one origin.
struct Segment {
  size_t generatedBegin = 0;
  /// Null for text that comes from no file, such as a prelude.
  const SourceFile* file = nullptr;
  /// In the file's `code()`.
  Span span;
  /// Byte for byte the same as `span`. Otherwise the run as a whole stands for the span as a whole.
  bool copied = false;
  /// The `#include` through which it was inlined, as an index into the prepared unit's includes.
  std::optional<size_t> inlinedBy;
};

struct GeneratedFile {
  /// Empty for the main source.
  std::string name;
  TextPtr text;
  /// In order, and without gaps.
  std::vector<Segment> segments;
};

struct GeneratedPosition {
  size_t file = 0;
  size_t offset = 0;
};

struct SourceMap {
  /// The main source, then the headers.
  std::vector<GeneratedFile> files;
  /// Keeps alive what the segments point to.
  std::vector<std::shared_ptr<const SourceFile>> sources;

  /// The run that holds a position, or the last one for the end of the file. Null in an empty file.
  const Segment* segmentAt(GeneratedPosition position) const;
  /// Empty if the span begins in text that comes from no file. It is cut short where it leaves its file.
  std::optional<Location> toSource(size_t file, Span span) const;
  /// Where an offset in the source's document first appears. The end of a file counts as a part of it.
  std::optional<GeneratedPosition> toGenerated(const SourceId& id, size_t offset) const;
};

}  // namespace oclsp
