// The kernels that one source defines, as far as its tokens show them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

struct SignatureParameter {
  std::string spelling;
  /// Such as "uint" or "float4". Empty for a pointer.
  std::string type;
  bool isLocal = false;
};

struct KernelSignature {
  std::string name;
  SourceId source;
  /// Of the name, in the document.
  Span span;
  /// Empty if macros or the host may change their number.
  std::optional<std::vector<SignatureParameter>> parameters;
};

struct KernelSignatures {
  /// From every branch of `#if`.
  std::vector<KernelSignature> kernels;
  /// Macros or the host may make further kernels, or give these other names.
  bool mayHaveOthers = false;
  /// As its `#include` lines spell them.
  std::vector<std::string> includes;
};

KernelSignatures kernelSignaturesIn(const SourceFile& file);

}  // namespace oclsp
