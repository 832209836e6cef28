// What libclang found in one unit, mapped back to the user's sources.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "driver/device/device.hpp"
#include "lsp/analysis/symbol.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp::analysis {

/// An occurrence in one of the user's sources. It must not outlive its FileSymbols.
struct SymbolUse {
  Span span;
  /// The whole declaration, or the invocation of a macro.
  Span extent;
  const Symbol* symbol = nullptr;
  const Occurrence* occurrence = nullptr;

  Role role() const { return occurrence->role; }
};

/// Empty for generated text, such as a prelude or the build options.
std::optional<Location> locateIn(const PreparedUnit& prepared, FileSpan place);

class FileSymbols {
 public:
  /// `prepared` is what libclang was given. `device` is null if there is none.
  FileSymbols(PreparedUnit prepared, std::shared_ptr<const Findings> findings, DevicePtr device);

  const PreparedUnit& prepared() const { return prepared_; }
  const Findings& findings() const { return *findings_; }
  const DevicePtr& device() const { return device_; }

  std::optional<Location> locate(FileSpan place) const { return locateIn(prepared_, place); }
  /// As libclang saw it.
  std::string_view textAt(FileSpan place) const;
  /// In the order of the text. A name in the body of a macro has one for each symbol that it stands for.
  const std::vector<SymbolUse>& usesIn(const SourceId& source) const;
  /// The name that `offset` is in or at the end of, or null.
  const SymbolUse* useAt(const SourceId& source, size_t offset) const;
  /// The lines that the preprocessor skips, without the directives around them. They are sorted and disjoint.
  std::vector<Span> inactiveIn(const SourceId& source) const;

 private:
  PreparedUnit prepared_;
  std::shared_ptr<const Findings> findings_;
  DevicePtr device_;
  std::map<SourceId, std::vector<SymbolUse>> uses_;
};

using FileSymbolsPtr = std::shared_ptr<const FileSymbols>;

/// Whether one of the spans of `FileSymbols::inactiveIn` covers `span`.
bool isInactive(const std::vector<Span>& inactive, Span span);
/// Both must come from one parse. All definitions of a macro count as the same symbol.
bool sameSymbol(const Symbol& left, const Symbol& right);
/// Declared inside a function or a macro.
bool isLocal(const Symbol& symbol);

}  // namespace oclsp::analysis
