// Linkers, which name a symbol and no position, and often no level either.
//   Cannot find symbol f in kernel library
//   JIT session error: Symbols not found: [ f, g ]
//   (file=input,line=0,column=0,index=0): Unresolved external reference to "f".

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/dialects/dialects.hpp"
#include "driver/log/symbol_names.hpp"

namespace oclsp::dialect {
namespace {

/// Intel's CPU runtime lists all the symbols in one line.
bool readSymbolList(std::string_view text, LogReader& reader) {
  constexpr std::string_view opening = "Symbols not found: [";
  const size_t found = text.find(opening);
  if (found == npos) return false;
  text.remove_prefix(found + opening.size());
  const auto names = split(text.substr(0, text.find(']')), ',');
  for (const std::string_view name : names)
    reader.add(LogLevel::Error, {}, fmt::format("{} {} ]", opening, trim(name)));
  return !names.empty();
}

/// Older versions of it list them one to a line.
bool readUnimplemented(std::string_view text, LogReader& reader) {
  const size_t space = text.find(' ');
  if (space == npos || text.substr(space) != " is undefined") return false;
  reader.add(LogLevel::Error, {}, fmt::format("undefined function '{}'", text.substr(0, space)));
  return true;
}

/// SPIRV-Tools, in Rusticl. The position is in the SPIR-V module.
bool readSpirvTools(std::string_view text, LogReader& reader) {
  const size_t close = text.find("): ", text.find("(file="));
  if (close == npos) return false;
  reader.add(LogLevel::Error, {}, text.substr(close + 3));
  return true;
}

}  // namespace

bool linker(const LogLine& line, LogReader& reader) {
  if (readSymbolList(line.text, reader) || readUnimplemented(line.text, reader) ||
      readSpirvTools(line.text, reader)) {
    return true;
  }
  const bool marked = !line.marks.empty();
  std::string_view message = marked ? line.marks.front().after : line.text;
  takePrefix(message, "linkModules failed: ");
  if (symbolIn(message).fault == SymbolFault::None) return false;
  reader.add(marked ? line.marks.front().level : LogLevel::Error, {}, withoutBuiltInPrefixes(message));
  return true;
}

}  // namespace oclsp::dialect
