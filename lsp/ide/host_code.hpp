// What an editor shows of the kernels in a host's strings, beyond what it shows in any source.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/ide/edit.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::ide {

/// A field of a host's string, with the value that oclsp checks it with.
struct AssumedValue {
  Span span;
  std::string value;
  /// Its key under "replace" in the settings.
  std::string key;
};

/// In order, and each field once. Those that the settings give a value are left out.
std::vector<AssumedValue> assumedValuesIn(Project& project, const HostFile& host);

enum class StringTokenKind { Plain, Keyword, Type, Function, Constant, Number, String, Comment, Directive };

struct StringToken {
  Span span;
  StringTokenKind kind = StringTokenKind::Plain;
};

/// The tokens of all the host's programs, going by their spelling. In order, and none overlaps another.
std::vector<StringToken> tokensInStrings(const HostFile& host);

/// Where the features work: the literals of programs and the names of kernels. In order, and apart.
std::vector<Span> servedSpansIn(const HostFile& host);

/// The edit of the host's text that has the effect of `edit` on the region's code. Empty if the edit leaves
/// one literal, or if the literal cannot hold its text. `region` must have no replacements.
std::optional<Edit> editInLiteral(const SourceFile& region, const Edit& edit);

/// That of the literal which holds `offset` of the host's text, or ends there. Null if there is none.
const Quoting* quotingAt(const SourceFile& region, size_t offset);

}  // namespace oclsp::ide
