// A kernel's struct as a host has to declare it, with the device's padding written out.
#pragma once

#include <optional>
#include <string>

#include "lsp/analysis/records.hpp"
#include "lsp/ide/cursor.hpp"

namespace oclsp::ide {

/// If the cursor is in the definition of a struct or union at file scope, the offset of its opening brace in
/// the file's text.
std::optional<size_t> recordAround(const Cursor& cursor);

/// Both give a definition for each of the records.
std::string twinInC(const analysis::Records& records);
std::string twinInNumPy(const analysis::Records& records);

}  // namespace oclsp::ide
