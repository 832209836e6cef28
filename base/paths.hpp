// Paths are UTF-8 strings with forward slashes. A file is identified by its canonical path; a buffer that
// has no file is identified by its URI, which is never absolute in the sense of `isAbsolute`.
#pragma once

#include <string>
#include <string_view>

namespace oclsp {

bool isAbsolute(std::string_view path);
/// Without a trailing slash, except for the root. Empty if the path has no folder.
std::string_view parentOf(std::string_view path);
std::string_view fileNameOf(std::string_view path);
/// In lower case and with its dot, or empty.
std::string extensionOf(std::string_view path);
/// `path` if it is absolute, else `folder/path`. Nothing is resolved.
std::string joinPath(std::string_view folder, std::string_view path);
/// Whether `path` is `folder` or lies below it.
bool isWithin(std::string_view path, std::string_view folder);
/// Relative to `folder` if it lies below it, else unchanged.
std::string displayPath(std::string_view path, std::string_view folder);
/// Relative to `folder`, with ".." where needed. Both must be absolute.
std::string relativePath(std::string_view path, std::string_view folder);

/// Absolute, with ".", ".." and symbolic links resolved as far as the path exists.
std::string canonicalPath(std::string_view path);
std::string workingDirectory();

/// `*` and `?` stay within one name, `**` spans folders, and `[a-z]` and `{a,b}` give choices.
bool matchesGlob(std::string_view pattern, std::string_view path);

/// .cl, .ocl, .opencl or .clcpp: a file that may be a program by itself.
bool hasKernelExtension(std::string_view path);
/// A kernel extension, or .clh.
bool hasOpenClExtension(std::string_view path);

}  // namespace oclsp
