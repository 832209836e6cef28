#pragma once

#include <compare>
#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include "base/fields.hpp"

namespace oclsp {

/// The name of a file or folder, in UTF-8 and with forward slashes. Paths are compared as they are spelled,
/// so a file is identified by its `canonical` path. On Windows it begins like "C:/" or "//server/share",
/// however it was written.
class Path {
 public:
  Path() = default;
  explicit Path(std::string text);
  explicit Path(std::string_view text) : Path(std::string(text)) {}
  explicit Path(const char* text) : Path(std::string(text)) {}

  const std::string& str() const { return text_; }
  bool empty() const { return text_.empty(); }
  bool isAbsolute() const { return !root().empty(); }
  /// Such as "/", "C:/" or "//server/share". Empty if the path is relative.
  std::string_view root() const;

  /// The root is its own parent. Empty if the path has no folder.
  Path parent() const;
  std::string_view fileName() const;
  /// In lower case and with its dot, or empty.
  std::string extension() const;
  /// An absolute `name` replaces this path. Nothing is resolved.
  Path operator/(std::string_view name) const;

  /// Whether this is `folder` or lies below it.
  bool isWithin(const Path& folder) const;
  /// For the user: relative to `folder` if it lies below it, and otherwise whole.
  std::string displayFrom(const Path& folder) const;
  /// With ".." where needed. Both must be absolute.
  std::string relativeTo(const Path& folder) const;
  /// With "." and ".." resolved by spelling alone, without a look at the disk.
  Path normalized() const;
  /// Absolute, with ".", ".." and symbolic links resolved as far as the path exists, and in the case that the
  /// disk has.
  Path canonical() const;

  auto operator<=>(const Path&) const = default;
  OCLSP_SERIALIZED(text_)

 private:
  std::string text_;
};

Path workingDirectory();
void setWorkingDirectory(const Path& folder);

/// As `Path::fileName` and `Path::extension`, for a name that an `#include`, a log or a URI spells.
std::string_view fileNameOf(std::string_view name);
std::string extensionOf(std::string_view name);

/// How many folders two paths or URIs have in common, from the top. It tells which file lies nearest to
/// another.
size_t sharedFolders(std::string_view left, std::string_view right);
/// Whether `c` goes on with a file's name, where a text has that among other words.
bool continuesFileName(char c);

/// In lower case on Windows and macOS, where the case of a name makes no difference.
std::string comparableName(std::string_view name);

/// Orders names as their `comparableName`s.
struct FileNameOrder {
  using is_transparent = void;  // NOLINT(readability-identifier-naming): std::map looks for this name.
  bool operator()(std::string_view left, std::string_view right) const;
};

}  // namespace oclsp

template <>
struct std::hash<oclsp::Path> {
  size_t operator()(const oclsp::Path& path) const noexcept { return std::hash<std::string>()(path.str()); }
};
