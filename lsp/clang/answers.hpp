// The kinds of work that `oclsp-clang` does. All throw std::runtime_error if libclang refuses.
#pragma once

#include "lsp/clang/libclang.hpp"

namespace oclsp::language {

Findings survey(const Question& question, Files& files);
Findings surveyFileScope(const Question& question, Files& files);

/// Only one call may run at a time.
Completions complete(const Question& question, Files& files);

}  // namespace oclsp::language
