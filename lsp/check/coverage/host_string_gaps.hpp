// Keeps what oclsp does not know about a host's string from being shown as the user's mistake.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/check/builder.hpp"

namespace oclsp {

/// Why a string was not checked, or not all of it.
struct HostStringGap {
  Location at;
  std::string message;
  std::vector<Note> notes;
  /// The compile says nothing about the string.
  bool isTotal = false;
};

/// Takes out of `compiled` and `linked` what an assumed value, unknown code or an unknown option may have
/// caused, and every error after the first such one. Empty if the unit is no host string, or was checked in
/// full.
std::optional<HostStringGap> takeHostStringErrors(const Builder& builder, const PreparedUnit& unit,
                                                  std::vector<Diagnostic>& compiled,
                                                  std::vector<Diagnostic>& linked);

/// The macros that the unit gets only by assumption.
std::vector<std::string> assumedMacrosOf(const HostString& string, const Unit& unit);

}  // namespace oclsp
