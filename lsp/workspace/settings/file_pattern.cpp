#include "lsp/workspace/settings/file_pattern.hpp"

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/os/glob.hpp"
#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

constexpr std::string_view rootVariable = "${root}";

}  // namespace

std::string expandRoot(std::string_view text, const Path& root) {
  return replaceAll(text, rootVariable, root.str());
}

Path resolvePath(std::string_view spelling, const Path& root) {
  return (root / expandRoot(replaceAll(spelling, "\\", "/"), root)).canonical();
}

FilePattern::FilePattern(std::string_view spelling, const Path& root, std::optional<Location> origin)
    : spelling_(spelling), origin_(std::move(origin)), base_(resolvePath(spelling, root)) {
  const std::string path = replaceAll(spelling, "\\", "/");
  const size_t wildcard =
      path.find_first_of("*?[{", path.starts_with(rootVariable) ? rootVariable.size() : 0);
  if (wildcard == std::string::npos || exists(base_)) return;
  const size_t globStart = path.rfind('/', wildcard) + 1;
  base_ = resolvePath(path.substr(0, globStart), root);
  glob_ = comparableName(replaceAll(path.substr(globStart), "/./", "/"));
}

bool FilePattern::covers(const Path& path) const {
  if (!path.isWithin(base_)) return false;
  return glob_.empty() || matchesGlob(glob_ + "/**", comparableName(path.displayFrom(base_)));
}

bool FilePattern::selects(const Path& path) const {
  if (path == base_) return glob_.empty();
  if (!path.isWithin(base_)) return false;
  if (glob_.empty()) return hasKernelExtension(path.fileName());
  return matchesGlob(glob_, comparableName(path.displayFrom(base_))) &&
         (!glob_.ends_with('*') || hasKernelExtension(path.fileName()));
}

void FilePattern::walk(const std::function<bool(Path)>& visit) const {
  if (glob_.empty() && isRegularFile(base_)) return void(visit(base_));
  walkFiles(base_, glob_.empty() || contains(glob_, "/") || glob_ == "**", visit);
}

const std::set<Path>& FilePattern::files() const {
  if (found_) return *found_;
  std::set<Path>& found = found_.emplace();
  size_t visited = 0;
  walk([&](const Path& path) {
    if (selects(path)) found.insert(path.canonical());
    return ++visited < limits::workspaceFiles;
  });
  return found;
}

bool FilePattern::selectsNothing() const {
  if (selectsNothing_) return *selectsNothing_;
  bool nothing = true;
  size_t visited = 0;
  walk([&](const Path& path) { return nothing = !selects(path) && ++visited < limits::globWarningFiles; });
  return selectsNothing_.emplace(nothing);
}

void FilePattern::fileCameOrWent(const Path& path) const {
  if (base_.isWithin(path)) return forgetFiles();
  if (found_) found_->erase(path);
  if (!selects(path) || walkSkips(base_, path.parent())) return;
  selectsNothing_.reset();
  if (found_ && isRegularFile(path)) found_->insert(path.canonical());
}

}  // namespace oclsp
