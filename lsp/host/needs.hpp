// What kind of text a place in OpenCL C needs, going by the tokens around it.
#pragma once

#include <string_view>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

/// From the least telling to the most.
enum class Need { Code, Nothing, Operator, Lane, Number, Name, Type };

/// What must stand in the place of a whole token. A `$` in a word is a field that has no value yet.
Need needOf(const TokenRef& token);

bool isScalarType(std::string_view word);
/// A scalar or vector type of OpenCL C.
bool isTypeWord(std::string_view word);
bool isTypeWord(const Token& token);
bool isQualifier(const Token& token);

}  // namespace oclsp
