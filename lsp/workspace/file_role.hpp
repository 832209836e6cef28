// Tells kernels from the headers, host code and Lisp that editors send too.
#pragma once

#include <optional>
#include <set>
#include <string_view>

#include "base/os/path.hpp"
#include "lsp/preprocess/prepared_unit.hpp"
#include "lsp/preprocess/source_file.hpp"

namespace oclsp {

bool definesKernel(const SourceFile& file);

/// Adds its macros, and the types, constants and functions that it declares at file scope, in any branch of
/// `#if`. It looks only at tokens.
void addDeclaredNames(const SourceFile& file, std::set<std::string_view>& names);
bool declares(const SourceFile& file, std::string_view name);

/// Whether it uses a word of OpenCL C, such as `__global`, that a host's header would not.
bool speaksOpenCl(const SourceFile& file);

/// Whether the file is to be built by itself if no program uses it. `languageId` is empty for a closed file.
bool standsAlone(const SourceFile& file, std::string_view languageId);

/// Whether a file that the user names is OpenCL C, going by its name and its text.
bool isMeantAsKernel(const SourceFile& file);

/// A source file of C or C++, or an `.inc`. Its content decides whether it is a kernel file.
bool mayBeKernelInC(std::string_view name);

/// Whether the file on disk is such a file, and stands alone. It may be called from any thread.
bool isKernelInCFile(const Path& path);

/// Whether it is such a file, and would stand alone if it had the keyword where it has a macro such as
/// `KERNEL`.
bool marksKernelsWithMacro(const SourceFile& file);
/// The same for a file on disk, which is not lexed unless it has the word.
bool marksKernelsWithMacro(const Path& path);

/// The place of that macro, if neither the unit's headers nor its settings define it. The file is then only a
/// piece of a program that its host puts together.
std::optional<Location> undefinedKernelMacro(const PreparedUnit& alone);

/// Whether a file, prepared `alone`, uses a name that only the rest of its `includer` declares, and so is a
/// part of that program and not a program itself. It looks only at tokens, and errs towards yes.
bool dependsOnIncluder(const PreparedUnit& alone, const PreparedUnit& includer);

/// A C or C++ source or header, going by its name.
bool hasHostExtension(std::string_view name);

}  // namespace oclsp
