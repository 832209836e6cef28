// The languages in which oclsp reads host code.
#pragma once

#include <string_view>

namespace oclsp {

/// A `BuildScript` is read only for its clues, and `hostLanguageOf` never gives it.
enum class HostLanguage { None, C, Cpp, Python, Rust, Java, CSharp, BuildScript };

/// Goes by the file's name, and for a name with no extension by the editor's `languageId`.
HostLanguage hostLanguageOf(std::string_view name, std::string_view languageId = "");

inline bool isCOrCpp(HostLanguage language) {
  return language == HostLanguage::C || language == HostLanguage::Cpp;
}

/// A quick look that spares most host files from being parsed. It errs towards yes.
bool mayUseOpenCl(std::string_view text);

}  // namespace oclsp
