// What `oclsp code` prints.
#pragma once

#include <string>
#include <vector>

#include "lsp/ide/code/generated_code.hpp"

namespace oclsp {

struct CodeReport {
  DevicePtr device;
  std::string variant;
  CodeKind kind = CodeKind::Isa;
  std::string note;
  std::vector<ide::PlacedCodeLine> lines;
};

/// Each run of instructions follows its line of source, as a comment. Paths are shown from `folder`.
std::string renderCodeText(const CodeReport& report, const Path& folder);
std::string renderCodeJson(const CodeReport& report, const Path& folder);

}  // namespace oclsp
