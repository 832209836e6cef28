// What an expression of the host is known to be, in any language.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <stdexcept>
#include <string>
#include <vector>

#include "lsp/host/helper/flat_text.hpp"
#include "lsp/host/helper/node.hpp"

namespace oclsp::host {

enum class ValueKind {
  /// Its name may say that it is an `integerHint` or a `realHint`.
  Unknown,
  Null,
  /// Its name is its spelling in OpenCL C.
  Number,
  /// A string of `pieces`. Its parts are the strings that it was made from.
  Text,
  /// The string that its parts make together.
  Joined,
  /// One of its parts.
  Choice,
  List,
  /// The items of its parts, which are lists, together.
  JoinedList,
  /// A key, which is its name, with its one part.
  Pair,
  /// A type, or the size of one. Its name is the type.
  Type,
  /// Something that was read or made from the file that its name gives.
  File,
  /// Objects of OpenCL, whose `record` is in the `OpenClModel`.
  Program,
  Kernel,
};

constexpr std::string_view integerHint = "integer";
constexpr std::string_view realHint = "real";
constexpr std::string_view codeHint = "code";

/// Strings share their parts, so that appending takes constant time.
struct Value {
  ValueKind kind = ValueKind::Unknown;
  Span span;
  std::string name;
  std::vector<const Value*> parts;
  std::vector<StringPiece> pieces;
  size_t record = 0;
  /// Of a string's text, or a list's items.
  size_t size = 0;
  /// Its position among all values. Its parts come before it.
  size_t serial = 0;
  /// For a choice, how many conditions the code was under that made it.
  size_t conditions = 0;
  bool hasFile = false;
  /// Code that was not followed may have changed it, or one of its parts.
  bool isDoubtful = false;
  /// It is no program, though its parts may be.
  mutable bool isDiscarded = false;
  /// Null until `Values::doubtful` has made it.
  mutable const Value* doubtfulCopy = nullptr;

  bool is(ValueKind other) const { return kind == other; }
  bool isList() const { return is(ValueKind::List) || is(ValueKind::JoinedList); }
  /// Whether it is a string, or may be one.
  bool isString() const;
  /// The parts of a choice, or else itself.
  std::vector<const Value*> alternatives() const { return is(ValueKind::Choice) ? parts : std::vector{this}; }
};

/// Thrown when a file takes more work than its size can justify.
struct TooMuchWork : std::runtime_error {
  TooMuchWork() : std::runtime_error("its strings grow beyond the limit when they are put together") {}
};

/// Makes and owns all values of one file. None is ever null.
class Values {
 public:
  explicit Values(const Module& module);

  const Module& module() const { return module_; }
  const std::deque<Value>& all() const { return all_; }

  const Value* make(Value value);
  const Value* unknown(std::string_view hint = "");
  const Value* text(const FlatText& flat, Span span, std::vector<const Value*> madeFrom = {});
  const Value* piece(StringPiece piece);
  /// The parts must be results of `asText`.
  const Value* join(Span span, std::vector<const Value*> parts);
  /// Leaves out repeats and nulls. A single alternative is returned as it is.
  const Value* choice(const std::vector<const Value*>& alternatives, size_t conditions = 0);
  /// The same string or list, but doubtful. Any other value is returned as it is.
  const Value* doubtful(const Value* value);
  /// A string or list with one more part or item.
  const Value* append(const Value* whole, const Value* part, Span use);

  /// The string that a value gives where it is put into another at `use`. `label` is the host's expression,
  /// if that is not what stands there, and `conversion` a letter such as the `d` of `%d`.
  const Value* asText(const Value* value, Span use, std::string_view label = "", char conversion = 0);

  FlatText flatten(const Value* string);
  std::optional<std::string> constantText(const Value* value);
  static std::optional<int64_t> integerOf(const Value* value);
  /// Any other value is its own only item.
  std::vector<const Value*> itemsOf(const Value* list);
  /// The choice whose first alternative was assumed for the field at `use`, or null.
  const Value* choiceAt(Span use) const { return choices_.contains(use) ? choices_.at(use) : nullptr; }
  std::set<std::string> filesIn(const Value* value);
  /// Among the first `count` values, the strings that are no part of a longer one, the last made first.
  std::vector<const Value*> outermostStrings(size_t count) const;

 private:
  void spend(size_t work);
  void flattenInto(FlatText& flat, const Value* string);
  const Value* choiceAsText(const Value* value, StringPiece field, char conversion);

  const Module& module_;
  std::deque<Value> all_;
  std::map<Span, const Value*> choices_;
  size_t workLeft_;
};

}  // namespace oclsp::host
