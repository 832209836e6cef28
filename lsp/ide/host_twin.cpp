#include "lsp/ide/host_twin.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"

namespace oclsp::ide {
namespace {

using analysis::RecordField;
using analysis::RecordLayout;

/// One that no field of the record has, and that differs for each `number`.
std::string freshFieldName(const RecordLayout& record, const std::string& stem, uint64_t number) {
  std::string name = stem + std::to_string(number);
  while (std::ranges::count(record.fields, name, &RecordField::name) > 0) name += '_';
  return name;
}

std::string twinFieldName(const RecordLayout& record, const RecordField& field) {
  return field.name.empty() ? freshFieldName(record, "part", &field - record.fields.data()) : field.name;
}

std::string structInC(const RecordLayout& record, const analysis::Records& records) {
  std::string text = fmt::format("typedef {} {{\n", record.isUnion ? "union" : "struct");
  uint64_t end = 0;
  uint64_t paddings = 0;
  const auto padTo = [&](uint64_t offset) {
    if (offset > end)
      text += fmt::format("  cl_uchar {}[{}];\n", freshFieldName(record, "padding", paddings++),
                          record.isUnion ? offset : offset - end);
  };
  for (const RecordField& field : record.fields) {
    padTo(field.offset);
    const std::string type =
        field.record ? records.all.at(*field.record).name
                     : "cl_" + field.scalar + (field.width > 1 ? std::to_string(field.width) : "");
    text += fmt::format("  {} {}", type, twinFieldName(record, field));
    for (const uint64_t length : field.lengths) text += fmt::format("[{}]", length);
    text += ";\n";
    end = std::max(end, field.offset + field.size);
  }
  padTo(record.size);
  text += fmt::format("}} {}; /* {} */\n", record.name, counted(record.size, "byte"));
  return text;
}

std::string formatInNumPy(const RecordField& field, const analysis::Records& records) {
  static const std::map<std::string, std::string> scalars{
      {"char", "int8"},    {"uchar", "uint8"},   {"short", "int16"},   {"ushort", "uint16"},
      {"int", "int32"},    {"uint", "uint32"},   {"long", "int64"},    {"ulong", "uint64"},
      {"half", "float16"}, {"float", "float32"}, {"double", "float64"}};
  const std::string type =
      field.record ? records.all.at(*field.record).name + "_dtype" : "np." + scalars.at(field.scalar);
  std::vector<std::string> shape =
      collect(field.lengths, [](uint64_t length) { return std::to_string(length); });
  // A vector of three takes the room of four.
  if (field.width > 1) shape.push_back(std::to_string(field.width == 3 ? 4 : field.width));
  return shape.empty() ? type
                       : fmt::format("({}, ({}{}))", type, join(shape, ", "), shape.size() == 1 ? "," : "");
}

}  // namespace

std::optional<size_t> recordAround(const Cursor& cursor) {
  const size_t offset = cursor.file->codeOffset(cursor.offset);
  TokenRef token = cursor.file->tokens().codeAfter(offset);
  if (cursor.token() && !cursor.token().inDirective()) token = cursor.token();
  const bool isBetween = !token.enclosing() && token.span.begin > offset &&
                         token.previous().isAnyOf({";", "}"}) && token.startsLine;
  if (!token || isBetween) return std::nullopt;
  while (token.enclosing()) token = token.enclosing();
  // Back to the start of the declaration. The body of a function ends one, and that of a struct does not.
  const auto isBody = [](const TokenRef& open) {
    const TokenRef before = open.previous();
    return before.is(")") && !before.partner().previous().is("__attribute__");
  };
  const auto startOf = [](const TokenRef& each) {
    return each.isAnyOf({")", "]", "}"}) && each.partner() ? each.partner() : each;
  };
  token = startOf(token);
  while (token.previous() && !token.previous().is(";") &&
         !(token.previous().is("}") && isBody(token.previous().partner())))
    token = startOf(token.previous());
  bool hasKeyword = false;
  for (; token && !token.isAnyOf({";", "=", "{"}); token = token.nextSibling())
    hasKeyword = hasKeyword || token.isAnyOf({"struct", "union"});
  if (!hasKeyword || !token.is("{") || isBody(token)) return std::nullopt;
  return cursor.file->locate(token.span).span.begin;
}

std::string twinInC(const analysis::Records& records) {
  std::vector<std::string> parts;
  bool isPacked = false;
  for (const RecordLayout& record : records.all) {
    parts.push_back(structInC(record, records));
    isPacked = isPacked || std::ranges::any_of(record.fields, &RecordField::isPacked);
  }
  const std::string text = join(parts, "\n");
  return isPacked ? "#pragma pack(push, 1)\n" + text + "#pragma pack(pop)\n" : text;
}

std::string twinInNumPy(const analysis::Records& records) {
  std::vector<std::string> parts;
  for (const RecordLayout& record : records.all) {
    std::vector<std::string> names;
    std::vector<std::string> formats;
    std::vector<std::string> offsets;
    for (const RecordField& field : record.fields) {
      names.push_back('"' + twinFieldName(record, field) + '"');
      formats.push_back(formatInNumPy(field, records));
      offsets.push_back(std::to_string(field.offset));
    }
    parts.push_back(
        fmt::format("{}_dtype = np.dtype({{\n    \"names\": [{}],\n    \"formats\": [{}],\n    \"offsets\": "
                    "[{}],\n    \"itemsize\": {},\n}})\n",
                    record.name, join(names, ", "), join(formats, ", "), join(offsets, ", "), record.size));
  }
  return join(parts, "\n");
}

}  // namespace oclsp::ide
