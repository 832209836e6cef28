#include "driver/worker/offline/line_table.hpp"

#include <algorithm>
#include <set>

#include "driver/worker/offline/byte_reader.hpp"

namespace oclsp {
namespace {

enum LineOpcode : uint8_t {
  Extended = 0,
  Copy = 1,
  AdvanceAddress = 2,
  AdvanceLine = 3,
  SetFile = 4,
  SetColumn = 5,
  AdvanceAddressByConstant = 8,
  AdvanceAddressByFixed = 9,
};

enum ExtendedLineOpcode : uint8_t { EndSequence = 1, SetAddress = 2 };

struct LineProgramHeader {
  uint64_t instructionSize = 0;
  int64_t lineBase = 0;
  uint64_t lineRange = 0;
  /// For each standard opcode from 1 on.
  std::string_view operandCounts;
  std::set<uint64_t> headerFiles;

  uint64_t firstSpecialOpcode() const { return operandCounts.size() + 1; }
  uint64_t addressStepOf(uint64_t special) const {
    return (special - firstSpecialOpcode()) / lineRange * instructionSize;
  }
};

struct LineRow {
  uint64_t address = 0;
  uint64_t file = 1;
  uint64_t line = 1;
  uint64_t column = 0;
};

LineProgramHeader readLineProgramHeader(ByteReader reader, uint64_t version) {
  LineProgramHeader header;
  header.instructionSize = reader.number(1);
  const auto lineBase = static_cast<int64_t>(reader.skip(version >= 4 ? 2 : 1).number(1));
  header.lineBase = lineBase < 128 ? lineBase : lineBase - 256;
  header.lineRange = std::max<uint64_t>(reader.number(1), 1);
  header.operandCounts = reader.take(reader.number(1) - 1);
  while (!reader.text().empty()) {
  }
  uint64_t file = 1;
  for (std::string_view name; !(name = reader.text()).empty(); ++file) {
    if (name.ends_with(".h")) header.headerFiles.insert(file);
    for (int field = 0; field < 3; ++field) reader.variableNumber();
  }
  return header;
}

/// Returns whether the opcode adds a row.
bool applyLineOpcode(uint64_t opcode, ByteReader& program, const LineProgramHeader& header, LineRow& row) {
  if (opcode >= header.firstSpecialOpcode()) {
    row.address += header.addressStepOf(opcode);
    row.line += header.lineBase + (opcode - header.firstSpecialOpcode()) % header.lineRange;
    return true;
  }
  switch (opcode) {
    case AdvanceAddress:
      row.address += program.variableNumber() * header.instructionSize;
      break;
    case AdvanceLine:
      row.line += program.variableNumber(true);
      break;
    case SetFile:
      row.file = program.variableNumber();
      break;
    case SetColumn:
      row.column = program.variableNumber();
      break;
    case AdvanceAddressByConstant:
      row.address += header.addressStepOf(255);
      break;
    case AdvanceAddressByFixed:
      row.address += program.number(2);
      break;
    default:
      for (char left = header.operandCounts[opcode - 1]; left > 0; --left) program.variableNumber();
  }
  return opcode == Copy;
}

}  // namespace

std::map<std::string_view, LineTable> readLineTables(const ElfFile& file) {
  const std::string_view section = file.section(".debug_line");
  std::map<uint64_t, std::string_view> symbolAt = file.relocationsOf(".debug_line");
  std::map<std::string_view, LineTable> tables;
  for (ByteReader units(section); !units.empty();) {
    ByteReader program(units.take(units.number(4)));
    const uint64_t version = program.number(2);
    if (version > 4) continue;
    const LineProgramHeader header =
        readLineProgramHeader(ByteReader(program.take(program.number(4))), version);
    std::string_view symbol;
    LineRow row;
    while (!program.empty()) {
      if (const uint64_t opcode = program.number(1); opcode != Extended) {
        if (!applyLineOpcode(opcode, program, header, row)) continue;
        const uint64_t line = header.headerFiles.contains(row.file) ? 0 : row.line;
        tables[symbol][row.address] = {static_cast<uint32_t>(line), static_cast<uint32_t>(row.column)};
        continue;
      }
      const std::string_view operation = program.take(program.variableNumber());
      if (operation.starts_with(char{EndSequence})) {
        row = {};
      } else if (operation.starts_with(char{SetAddress})) {
        symbol = symbolAt[operation.data() + 1 - section.data()];
        row.address = ByteReader(operation).skip(1).number(std::min<size_t>(operation.size() - 1, 8));
      }
    }
  }
  return tables;
}

}  // namespace oclsp
