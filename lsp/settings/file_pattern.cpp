#include "lsp/settings/file_pattern.hpp"

#include <algorithm>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr std::string_view rootVariable = "${root}";

}  // namespace

std::string expandRoot(std::string_view text, std::string_view root) {
  return replaceAll(text, rootVariable, root);
}

std::string resolvePath(std::string_view spelling, std::string_view root) {
  return canonicalPath(joinPath(root, expandRoot(replaceAll(spelling, "\\", "/"), root)));
}

FilePattern::FilePattern(std::string_view spelling, std::string_view root, std::optional<Location> origin)
    : spelling_(spelling), origin_(std::move(origin)), base_(resolvePath(spelling, root)) {
  const std::string path = replaceAll(spelling, "\\", "/");
  const size_t wildcard =
      path.find_first_of("*?[{", path.starts_with(rootVariable) ? rootVariable.size() : 0);
  if (wildcard == std::string::npos || stampOf(base_).kind != FileKind::Missing) return;
  const size_t globStart = path.rfind('/', wildcard) + 1;
  base_ = resolvePath(path.substr(0, globStart), root);
  glob_ = replaceAll(path.substr(globStart), "/./", "/");
}

bool FilePattern::covers(std::string_view path) const {
  if (!isWithin(path, base_)) return false;
  return glob_.empty() || matchesGlob(glob_ + "/**", displayPath(path, base_));
}

bool FilePattern::selects(std::string_view path) const {
  if (path == base_) return glob_.empty();
  if (!isWithin(path, base_)) return false;
  if (glob_.empty()) return hasKernelExtension(path);
  return matchesGlob(glob_, displayPath(path, base_)) && (!glob_.ends_with('*') || hasKernelExtension(path));
}

std::vector<std::string> FilePattern::files(size_t count) const {
  if (glob_.empty() && stampOf(base_).kind == FileKind::Regular) return {base_};
  if (!foundAll_ && found_.size() < count) {
    size_t visited = 0;
    walkFiles(base_, glob_.empty() || contains(glob_, "/") || glob_ == "**", [&](const std::string& path) {
      if (selects(path)) found_.insert(canonicalPath(path));
      return found_.size() < count && ++visited < limits::workspaceFiles;
    });
    foundAll_ = found_.size() < count;
  }
  return {found_.begin(), std::next(found_.begin(), static_cast<ptrdiff_t>(std::min(count, found_.size())))};
}

void FilePattern::fileCameOrWent(const std::string& path) const {
  if (isWithin(base_, path)) return forgetFiles();
  found_.erase(path);
  if (!selects(path) || walkSkips(base_, parentOf(path))) return;
  if (stampOf(path).kind == FileKind::Regular) found_.insert(canonicalPath(path));
}

void FilePattern::forgetFiles() const {
  // One that is still there shows that the glob matches something, which is what is asked most.
  found_.erase(found_.empty() ? found_.end() : std::next(found_.begin()), found_.end());
  std::erase_if(found_, [this](const std::string& path) {
    return !selects(path) || stampOf(path).kind != FileKind::Regular;
  });
  foundAll_ = false;
}

}  // namespace oclsp
