// The names that OpenCL C and its Khronos extensions provide. The data is read on first use and lives as
// long as the program.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lsp/builtins/requirement.hpp"

namespace oclsp::builtins {

enum class Kind { Function, Type, Qualifier, Keyword, Attribute, Constant, Macro, Extension, Feature };

/// One line that stands for a group of overloads: "gentype clamp(gentype x, gentype low, gentype high)".
struct Overload {
  std::string label;
  /// Each is a part of `label`, in order. A variadic function's last one is "...".
  std::vector<std::string> parameters;
};

/// The prose is Markdown, and may be shared by the members of a family such as `convert_*`.
struct Builtin {
  std::string name;
  Kind kind = Kind::Function;
  /// Of a function, or of an attribute that takes arguments.
  std::vector<Overload> signatures;
  /// What the placeholders in the signatures, such as `gentype`, stand for. May be empty.
  std::string_view placeholders;
  std::string_view description;
  /// The usual mistake. May be empty.
  std::string_view trap;
  /// The type of a constant, such as "cl_mem_fence_flags", which tells where it belongs. May be empty.
  std::string_view type;
  /// For an extension or feature, this is the name itself.
  Requirement requirement;
  /// Of an extension: compilers may insist on `#pragma OPENCL EXTENSION name : enable`.
  bool takesPragma = false;
  /// Of an extension: it adds to the host API, and nothing to the language.
  bool hostOnly = false;
  /// The word is taken, but portable code cannot use it.
  bool reserved = false;
};

/// Null if there is no such name. Attributes have names of their own, which this does not find.
const Builtin* find(std::string_view name);
/// Takes `packed` and `__packed__` alike.
const Builtin* findAttribute(std::string_view name);

/// Everything, attributes included, sorted by name.
const std::vector<Builtin>& all();
/// The part of `all` whose requirement is met.
std::vector<const Builtin*> availableIn(const Environment& environment);

/// The prose, trap and requirement as Markdown.
std::string explanation(const Builtin& builtin);
/// The signatures, followed by the explanation.
std::string documentation(const Builtin& builtin);

}  // namespace oclsp::builtins
