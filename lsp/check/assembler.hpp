#pragma once

#include <set>
#include <string>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Assembles one unit for one device, and learns the device's macros where its includes depend on them.
class Assembler {
 public:
  Assembler(Builder builder, Unit unit) : builder_(std::move(builder)), unit_(std::move(unit)) {}

  /// From what is known now.
  AssemblyPtr assemble() const;
  /// Whether building it could give a false error, because the index or the device has yet to answer.
  bool isProvisional(const Assembly& assembly) const;
  /// Waits for those answers. The assembler must outlive the task.
  Task<AssemblyPtr> complete(AssemblyPtr assembly);

 private:
  Builder builder_;
  Unit unit_;
  MacroValues macros_;
  std::set<std::string> asked_;
};

/// Whether two assemblies of one unit come from the same texts, so that a verdict on one holds for the other.
bool sameInput(const Assembly& left, const Assembly& right);
/// Whether they take the same files, and their includes lead to the same places.
bool sameFiles(const Assembly& left, const Assembly& right);

}  // namespace oclsp
