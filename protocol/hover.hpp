#pragma once

#include <optional>
#include <string_view>

#include "protocol/basics.hpp"

namespace oclsp::protocol {

struct Hover {
  MarkupContent contents;
  std::optional<Range> range;
  OCLSP_JSON(contents, range)
};

struct HoverRequest {
  static constexpr std::string_view method = "textDocument/hover";
  using Params = TextDocumentPositionParams;
  using Result = std::optional<Hover>;
};

}  // namespace oclsp::protocol
