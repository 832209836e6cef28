// Tells when the host has not given the driver the text that it meant to.
#pragma once

#include <optional>
#include <string>

#include "lsp/record/diagnose/built_source.hpp"
#include "lsp/record/journal.hpp"

namespace oclsp {

struct SourceDefect {
  /// A clause, and what to do.
  std::string cause;
  /// From this offset of the given text on, the compiler's errors only follow from the defect.
  size_t from = 0;
  /// Where in the user's text it stops.
  std::optional<Note> note;
};

/// `wantedKernel` is the name that the host has asked for in vain, or empty if the build has failed.
std::optional<SourceDefect> defectOf(const HostUnit& unit, const GivenText& given,
                                     std::string_view wantedKernel);

}  // namespace oclsp
