// Words the faults about a kernel's name and arguments, for which the driver alone knows too little.
#pragma once

#include <optional>
#include <span>
#include <string>

#include "lsp/record/diagnose/built_source.hpp"
#include "lsp/record/journal.hpp"

namespace oclsp {

/// A note on the kernel's definition, if that is in the user's text.
std::optional<Note> definitionNote(std::string_view kernel, std::span<const BuiltSource* const> sources);

struct UnknownKernel {
  std::string cause;
  /// The function that the host may have meant.
  std::string meant;
};

UnknownKernel unknownKernel(const CallFault& fault, std::span<const BuiltSource* const> sources);

/// A clause. Empty if the call only looked wrong, and the parameter does not confirm that.
std::string argumentCause(const HostFault& fault, std::span<const BuiltSource* const> sources);

}  // namespace oclsp
