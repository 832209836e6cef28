// The ways in which hosts fill in a string.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "lsp/host/helper/values.hpp"

namespace oclsp::host {

enum class FormatStyle {
  /// `%d` and `%(name)s`.
  Percent,
  /// `{}`, `{0}` and `{name}`.
  Braces,
  /// `$name` and `${name}`.
  Dollar,
  /// What Mako, Jinja and their like have, as far as OpenCL C cannot have it too.
  Engine,
};

struct FormatArgument {
  const Value* value = nullptr;
  /// The host's expression.
  std::string_view label;
};

struct FormatArguments {
  std::vector<FormatArgument> positional;
  std::map<std::string, const Value*, std::less<>> named;
  /// For a name that is not among those. May be null, and may return null.
  std::function<const Value*(std::string_view)> variable;
};

const Value* formatted(Values& values, const Value* pattern, FormatStyle style,
                       const FormatArguments& arguments);

/// `pattern` with `replacement` for each `key`.
const Value* replaced(Values& values, const Value* pattern, const Value* key, const Value* replacement,
                      Span call);

/// Opens the fields of a string that the host fills in out of sight. If it `isComplete`, that is known not
/// to happen in any way that could be taken for OpenCL C.
const Value* withFieldsOpened(Values& values, const Value* string, bool isComplete);

/// The letter in which a specification such as `:.3f` ends, or 0.
char conversionIn(std::string_view specification);

}  // namespace oclsp::host
