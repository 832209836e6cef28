// Tells what a file name in a log stands for.
#pragma once

#include <string>
#include <string_view>

namespace oclsp {

/// Without its folders, in the style of any system.
std::string_view baseNameIn(std::string_view loggedPath);

/// Whether `loggedPath` ends with the whole of `name`. A folder or a host's own words may come before it.
bool endsWithName(std::string_view loggedPath, std::string_view name);

/// A name that some driver gives to the source that it was passed, such as "<kernel>" or a temporary file.
bool namesMainSource(std::string_view loggedPath);

/// An OpenCL file under a name that a person gave it, and no driver.
bool namesKernelFile(std::string_view loggedPath);

/// A header of the driver, or text that its compiler made, such as the definitions from the options.
bool namesDriverText(std::string_view loggedPath);

/// Whether the extension is that of a header, or of a host program's source.
bool namesOtherFile(std::string_view loggedPath);

/// Such as "the driver's opencl-c.h" or "the build options".
std::string describeForeignFile(std::string_view loggedPath);

}  // namespace oclsp
