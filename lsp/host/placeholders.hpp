// Finds the marks in a file for which a host may put its own text.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.hpp"

namespace oclsp {

/// How a host fills a file in. Each knows `${word}`, `%(word)s`, `@word@`, `{{word}}` and `{word}`.
enum class Formatting {
  Replace,
  /// As printf and Python's `%`: `%d` takes the next value, and `%%` stands for `%`.
  Percent,
  /// As Python's `format` and std::format: `{}` takes the next value, and doubled braces stand for one.
  Braces,
};

struct Placeholder {
  Span span;
  /// Its key in "replace".
  std::string key;
  /// For a nameless field such as `%d`, which use of that key this is, from 1. For a named one, 0.
  size_t ordinal = 0;
};

struct TemplateText {
  /// With its escapes undone.
  std::string text;
  /// In the order of `text`.
  std::vector<Placeholder> placeholders;
  /// The replacements that undo the escapes.
  std::map<std::string, std::string> escapes;
};

/// Marks that plain C has too, such as `%d` and `}}`, get keys that hold for the file `fileName` alone.
TemplateText readTemplate(std::string_view text, Formatting formatting, std::string_view fileName);

/// The length of the field that `text` begins with, or 0. That is a placeholder with a name, a conversion
/// such as
/// `%d`, or an expression or statement of a template engine such as Jinja or Mako. Some are valid C too.
size_t templateFieldLength(std::string_view text);

}  // namespace oclsp
