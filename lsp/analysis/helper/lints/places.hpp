// Where the nodes of the tree stand in the files.
#pragma once

#include <optional>
#include <string_view>

#include "lsp/analysis/helper/lints/tree.hpp"

namespace oclsp::analysis::lints {

/// A place that is only a point grows to the token there.
inline std::optional<FileSpan> widened(std::optional<FileSpan> place, const ParsedUnit& parse) {
  if (!place || place->begin != place->end) return place;
  const TokenRef token = parse.files().tokens(place->file).at(place->begin);
  return token ? FileSpan::in(place->file, token.span) : place;
}

/// For code from the body of a macro, where that is invoked. Empty outside the user's files.
inline std::optional<FileSpan> placeOf(const Node& node, ParsedUnit& parse) {
  return widened(parse.extentOf(node.cursor), parse);
}

inline std::string_view textOf(const Node& node, ParsedUnit& parse) {
  return parse.files().text(placeOf(node, parse).value_or(FileSpan()));
}

inline FileSpan startOf(FileSpan place) {
  return {place.file, place.begin, place.begin};
}

inline FileSpan endOf(FileSpan place) {
  return {place.file, place.end, place.end};
}

}  // namespace oclsp::analysis::lints
