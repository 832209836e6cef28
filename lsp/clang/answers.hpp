// The kinds of work that `oclsp-clang` does. All throw std::runtime_error if libclang refuses.
#pragma once

#include "lsp/clang/libclang.hpp"

namespace oclsp::language {

Findings survey(const Question& question, Files& files);
Findings surveyFileScope(const Question& question, Files& files);
Digest digest(const Question& question, Files& files);

/// All calls must come from one thread.
Completions complete(const Question& question, Files& files);

}  // namespace oclsp::language
