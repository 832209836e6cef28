// The names of functions in messages from linkers and back ends.
#pragma once

#include <string>
#include <string_view>

#include "driver/log/log_entry.hpp"

namespace oclsp {

struct NamedSymbol {
  /// As in the source. Empty if the message names none.
  std::string name;
  SymbolFault fault = SymbolFault::None;
};

NamedSymbol symbolIn(std::string_view message);

/// Replaces each mangled name, such as "_Z3dotDv4_fS_" or "_Z7_cl_dotff", with the name in the source.
std::string demangled(std::string_view text);

/// PoCL renames each built-in function with a macro, so that it speaks of "_cl_dot".
std::string withoutBuiltInPrefixes(std::string_view text);

}  // namespace oclsp
