// Tells from its neighbours what an undefined name stands for.
#pragma once

#include <string_view>

#include "lsp/preprocess/prepared_unit.hpp"

namespace oclsp::ide {

/// From the weakest evidence to the strongest. `Other` is a qualifier, or the name of a field or a variable,
/// which no define can be guessed for.
enum class NameUse { TypeOrValue, Value, Type, Other };

/// Goes by all uses in the unit, since a compiler may take a type for a variable at any one.
NameUse useOf(std::string_view name, const PreparedUnit& unit);

}  // namespace oclsp::ide
