// Lines up the tokens of a source that a host has built with those of the texts that it may have come from.
//
// The recording's matcher asks whether a whole file is in a source. This also has to find the way back from a
// source that is broken, cut short or filled in, so it goes by runs of equal tokens.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {

/// A hash of each token's spelling.
using TokenHashes = std::vector<uint32_t>;

TokenHashes hashesOf(const TokenBuffer& tokens);

struct TokenOrigin {
  /// Indexes of a candidate, and of a token in that.
  size_t candidate = 0;
  size_t token = 0;
};

/// Gives the origin of each token of `source` that has one. Of candidates that fit equally well, the first
/// wins. One that has only a few phrases in common with the source is the origin of none.
std::vector<std::optional<TokenOrigin>> alignTokens(const TokenHashes& source,
                                                    std::span<const TokenHashes* const> candidates);

}  // namespace oclsp
