// What libclang found in one unit, placed in the user's files.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "lsp/language/wire.hpp"
#include "lsp/source/assembly.hpp"

namespace oclsp::language {

/// An occurrence in one of the user's files. The pointers lead into its survey.
struct Use {
  Span span;
  /// The whole declaration, or the invocation of a macro.
  Span extent;
  const Symbol* symbol = nullptr;
  const Occurrence* occurrence = nullptr;

  Role role() const { return occurrence->role; }
};

class Survey {
 public:
  /// `device` is null if there is none.
  Survey(Assembly assembly, Findings findings, DevicePtr device);
  Survey(const Survey&) = delete;

  const Assembly& assembly() const { return assembly_; }
  const Findings& findings() const { return findings_; }
  const DevicePtr& device() const { return device_; }

  /// Empty for text that comes from no file: a prelude, or the build options.
  std::optional<Location> locate(Place place) const;
  /// As libclang saw it.
  std::string_view textAt(Place place) const;
  /// In the order of the text. One name in the body of a macro may have several.
  const std::vector<Use>& usesIn(const std::string& path) const;
  /// The name that `offset` is in or at the end of, or null.
  const Use* useAt(const std::string& path, size_t offset) const;
  /// The lines that the preprocessor skips, without the directives around them, in order and apart.
  std::vector<Span> inactiveIn(const std::string& path) const;

 private:
  Assembly assembly_;
  Findings findings_;
  DevicePtr device_;
  std::map<std::string, std::vector<Use>> uses_;
};

using SurveyPtr = std::shared_ptr<const Survey>;

/// Whether one of the spans of `Survey::inactiveIn` covers `span`.
bool isInactive(const std::vector<Span>& inactive, Span span);
/// Within one survey. All definitions of a macro count as one thing.
bool sameSymbol(const Symbol& left, const Symbol& right);
/// Declared inside a function or a macro.
bool isLocal(const Symbol& symbol);

}  // namespace oclsp::language
