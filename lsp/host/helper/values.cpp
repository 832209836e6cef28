#include "lsp/host/helper/values.hpp"

#include <algorithm>
#include <charconv>
#include <utility>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "base/strings.hpp"

namespace oclsp::host {
namespace {

using enum ValueKind;

constexpr size_t mostAlternatives = 16;
/// A string up to this long may be a value, such as a type, and not a stretch of code.
constexpr size_t longestValue = 64;

std::string_view hintOf(char conversion) {
  if (conversion == 0) return "";
  return contains("diuxXo", {&conversion, 1})   ? integerHint
         : contains("fFeEgG", {&conversion, 1}) ? realHint
                                                : "";
}

}  // namespace

bool Value::isString() const {
  return is(Text) || is(Joined) || is(File) || (is(Choice) && std::ranges::any_of(parts, &Value::isString));
}

Values::Values(const Module& module)
    : module_(module), workLeft_(limits::hostWorkFactor * module.text.size() + 8 * limits::mebibyte) {
  for (const std::string_view hint : {std::string_view(), integerHint, realHint})
    make({.name = std::string(hint)});
}

void Values::spend(size_t work) {
  if (work > workLeft_) throw TooMuchWork();
  workLeft_ -= work;
}

const Value* Values::make(Value value) {
  spend(8 * (1 + value.parts.size() + value.pieces.size()));
  value.serial = all_.size();
  value.hasFile = value.is(File) || std::ranges::any_of(value.parts, &Value::hasFile);
  value.isDoubtful = value.isDoubtful || std::ranges::any_of(value.parts, &Value::isDoubtful);
  if (value.is(List)) value.size = value.parts.size();
  for (const StringPiece& piece : value.pieces) value.size += piece.in(module_.text).size();
  if (value.is(Joined) || value.is(JoinedList)) {
    for (const Value* part : value.parts) value.size += part->size;
  }
  if (value.size > limits::sourceBytes) throw TooMuchWork();
  return &all_.emplace_back(std::move(value));
}

const Value* Values::unknown(std::string_view hint) {
  return &all_[hint == integerHint ? 1 : hint == realHint ? 2 : 0];
}

const Value* Values::text(const FlatText& flat, Span span, std::vector<const Value*> madeFrom) {
  return make({.kind = Text, .span = span, .parts = std::move(madeFrom), .pieces = flat.pieces()});
}

const Value* Values::piece(StringPiece piece) {
  return make({.kind = Text, .span = piece.span, .pieces = {std::move(piece)}});
}

const Value* Values::join(Span span, std::vector<const Value*> parts) {
  return make({.kind = Joined, .span = span, .parts = std::move(parts)});
}

const Value* Values::choice(const std::vector<const Value*>& alternatives, size_t conditions) {
  std::vector<const Value*> distinct;
  for (const Value* alternative : alternatives) {
    for (const Value* each : alternative->alternatives()) {
      const Value* kept = distinct.size() < mostAlternatives ? each : unknown();
      if (!each->is(Null)) addOnce(distinct, kept);
    }
  }
  if (distinct.size() < 2) return distinct.empty() ? make({Null}) : distinct.front();
  return make({.kind = Choice, .span = distinct.front()->span, .parts = distinct, .conditions = conditions});
}

const Value* Values::doubtful(const Value* value) {
  if (value->doubtfulCopy != nullptr) return value->doubtfulCopy;
  if (!(value->isString() || value->isList()) || (value->isDoubtful && !value->is(Choice))) return value;
  Value copy = *value;
  copy.size = 0;
  copy.isDoubtful = true;
  for (const Value*& part : copy.parts) part = value->is(Choice) ? doubtful(part) : part;
  value->isDiscarded = value->isDiscarded || value->isList();
  const Value* made = make(std::move(copy));
  return value->doubtfulCopy = made->doubtfulCopy = made;
}

const Value* Values::append(const Value* whole, const Value* part, Span use) {
  if (whole->isList()) return make({JoinedList, use, "", {whole, make({List, use, "", {part}})}});
  const Span start{use.begin, use.begin};
  if (whole->is(Unknown) || whole->is(Null)) whole = piece({PieceKind::Unknown, start});
  return join(use, {whole->is(Text) || whole->is(Joined) ? whole : asText(whole, start), asText(part, use)});
}

const Value* Values::asText(const Value* value, Span use, std::string_view label, char conversion) {
  const bool isPlainString = value->is(Text) || value->is(Joined);
  if (isPlainString && (value->size > longestValue || use.covers(value->span))) return value;
  StringPiece field{PieceKind::Open, use, std::string(hintOf(conversion)),
                    oneLine((label.empty() ? module_.spelling(use) : label).substr(0, longestValue))};
  if (value->is(Choice)) return choiceAsText(value, std::move(field), conversion);
  if (isPlainString) {
    // A mistake in the use of a name or a type is shown where it is used.
    const FlatText flat = flatten(value);
    if (!flat.isConstant() || flat.text().empty() || flat.text().find_first_of(" \t\n;{}") != npos)
      return value;
    field.kind = PieceKind::Replaced;
    field.text = flat.text();
  } else if (value->is(Number)) {
    const bool isReal = contains(value->name, ".");
    // Only Python is sure to write a real number with its point.
    const bool isExact =
        isReal ? field.text == realHint || (field.text.empty() && module_.language == HostLanguage::Python)
               : !contains("xXob", {&conversion, 1});
    field.kind = isExact ? PieceKind::Replaced : PieceKind::Assumed;
    field.text = value->name + (field.text == realHint && !isReal ? ".0" : "");
  } else if (field.text.empty()) {
    field.text = value->is(File) ? codeHint : value->is(Unknown) ? value->name : "";
  }
  return make({.kind = Text, .span = use, .parts = {value}, .pieces = {std::move(field)}});
}

const Value* Values::choiceAsText(const Value* value, StringPiece field, char conversion) {
  const auto first = std::ranges::find_if(value->parts, [](const Value* each) {
    return each->is(Number) || each->is(File) || (each->isString() && each->size > 0);
  });
  if (first == value->parts.end()) return piece(std::move(field));
  const Value* chosen = asText(*first, field.span, field.label, conversion);
  const FlatText flat = chosen->size <= longestValue ? flatten(chosen) : FlatText(module_.text);
  const bool isValue =
      !flat.text().empty() && flat.text().find_first_of("\n;{}") == npos && !flat.has(PieceKind::Open) &&
      std::ranges::all_of(value->parts, [](const Value* each) { return each->size <= longestValue; });
  field.kind = isValue ? PieceKind::Assumed : PieceKind::Branch;
  field.text = isValue ? flat.text() : "";
  if (isValue) choices_[field.span] = value;
  if (isValue) return piece(std::move(field));
  const Span use = field.span;
  field.span.end = use.begin;
  return join(use, {piece(std::move(field)), chosen});
}

FlatText Values::flatten(const Value* string) {
  FlatText flat(module_.text);
  flattenInto(flat, string->is(Text) || string->is(Joined) ? string : asText(string, string->span));
  return flat;
}

void Values::flattenInto(FlatText& flat, const Value* string) {
  for (std::vector pending{string}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    spend(next->is(Joined) ? next->parts.size() : 8 * next->pieces.size() + next->size);
    if (next->is(Joined)) pending.insert(pending.end(), next->parts.rbegin(), next->parts.rend());
    for (const StringPiece& piece : next->pieces) flat.add(piece);
  }
}

std::optional<std::string> Values::constantText(const Value* value) {
  if (value == nullptr || !(value->is(Text) || value->is(Joined))) return std::nullopt;
  const FlatText flat = flatten(value);
  return flat.isConstant() ? std::optional(std::string(flat.text())) : std::nullopt;
}

std::optional<int64_t> Values::integerOf(const Value* value) {
  int64_t number = 0;
  if (value == nullptr || !value->is(Number)) return std::nullopt;
  const char* end = value->name.data() + value->name.size();
  const auto [stop, error] = std::from_chars(value->name.data(), end, number);
  return stop == end && error == std::errc() ? std::optional(number) : std::nullopt;
}

std::vector<const Value*> Values::itemsOf(const Value* list) {
  std::vector<const Value*> items;
  for (std::vector pending{list}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    spend(1 + next->parts.size());
    if (next->is(JoinedList)) pending.insert(pending.end(), next->parts.rbegin(), next->parts.rend());
    if (next->is(List)) items.insert(items.end(), next->parts.begin(), next->parts.end());
    if (!next->isList()) items.push_back(next);
  }
  return items;
}

std::vector<const Value*> Values::outermostStrings(size_t count) const {
  std::vector<const Value*> strings;
  std::vector<bool> isPart(count);
  for (size_t serial = count; serial-- > 0;) {
    const Value& value = all_[serial];
    if (!(value.is(Text) || value.is(Joined)) || (value.isDiscarded && !isPart[serial])) continue;
    if (!isPart[serial]) strings.push_back(&value);
    for (const Value* part : value.parts) isPart[part->serial] = true;
  }
  return strings;
}

std::set<std::string> Values::filesIn(const Value* value) {
  std::set<std::string> files;
  std::set<const Value*> seen;
  for (std::vector pending{value}; !pending.empty();) {
    const Value* next = pending.back();
    pending.pop_back();
    if (!next->hasFile || !seen.insert(next).second) continue;
    spend(1 + next->parts.size());
    if (next->is(File)) files.insert(next->name);
    pending.insert(pending.end(), next->parts.begin(), next->parts.end());
  }
  return files;
}

}  // namespace oclsp::host
