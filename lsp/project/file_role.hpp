// Tells kernels from the headers, host code and Lisp that editors send too.
#pragma once

#include <string>
#include <string_view>

#include "lsp/source/source_file.hpp"

namespace oclsp {

bool definesKernel(const SourceFile& file);

/// Whether it has a word that no header of the host's would have.
bool speaksOpenCl(const SourceFile& file);

/// Whether the file is to be built by itself if no program uses it. `languageId` is empty for a closed file.
bool standsAlone(const SourceFile& file, std::string_view languageId);

/// Whether a file that the user names is OpenCL C, going by its name and its text.
bool isMeantAsKernel(const SourceFile& file);

/// Whether the file on disk is a `.c` file that stands alone. It may be called from any thread.
bool isKernelInCFile(const std::string& path);

/// A C or C++ source or header, going by its name.
bool hasHostExtension(std::string_view path);

}  // namespace oclsp
