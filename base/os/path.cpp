#include "base/os/path.hpp"

#include <algorithm>
#include <vector>

#include "base/os/system.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr bool hasDrives = thisSystem == System::Windows;

bool startsWithDrive(std::string_view text) {
  return text.size() >= 2 && text[1] == ':' && isIdentifierChar(text[0]) && !isDigit(text[0]);
}

/// The names below the root, with "." and ".." resolved.
std::vector<std::string_view> namesIn(const Path& path) {
  std::vector<std::string_view> names;
  for (const std::string_view name : split(std::string_view(path.str()).substr(path.root().size()), '/')) {
    if (name == ".." && !names.empty() && names.back() != "..") {
      names.pop_back();
    } else if (name != "." && (name != ".." || !path.isAbsolute())) {
      names.push_back(name);
    }
  }
  return names;
}

}  // namespace

Path::Path(std::string text) : text_(std::move(text)) {
  if (!hasDrives) return;
  std::ranges::replace(text_, '\\', '/');
  // These prefixes only lift the limit on a path's length.
  if (text_.starts_with("//?/UNC/")) text_.erase(2, 6);
  if (text_.starts_with("//?/") && startsWithDrive(std::string_view(text_).substr(4))) text_.erase(0, 4);
  if (startsWithDrive(text_) && isAbsolute() && text_[0] >= 'a') text_[0] -= 'a' - 'A';
}

std::string_view Path::root() const {
  const std::string_view text = text_;
  if (hasDrives && startsWithDrive(text)) return text.substr(0, text.substr(2).starts_with('/') ? 3 : 0);
  if (hasDrives && text.starts_with("//")) {
    const size_t share = text.find('/', 2);
    return text.substr(0, share == npos ? npos : text.find('/', share + 1));
  }
  return text.substr(0, text.starts_with('/') ? 1 : 0);
}

Path Path::parent() const {
  const size_t slash = text_.rfind('/');
  return slash == npos ? Path() : Path(text_.substr(0, std::max(slash, root().size())));
}

std::string_view Path::fileName() const {
  return fileNameOf(text_);
}

std::string Path::extension() const {
  return extensionOf(text_);
}

Path Path::operator/(std::string_view name) const {
  Path joined(name);
  if (!joined.isAbsolute() && !empty()) joined.text_.insert(0, text_.ends_with('/') ? text_ : text_ + '/');
  return joined;
}

bool Path::isWithin(const Path& folder) const {
  const std::string& prefix = folder.text_;
  return !prefix.empty() && text_.starts_with(prefix) &&
         (text_.size() == prefix.size() || prefix.ends_with('/') || text_[prefix.size()] == '/');
}

std::string Path::displayFrom(const Path& folder) const {
  if (!isWithin(folder)) return text_;
  std::string_view rest = std::string_view(text_).substr(folder.text_.size());
  if (rest.starts_with('/')) rest.remove_prefix(1);
  return rest.empty() ? "." : std::string(rest);
}

std::string Path::relativeTo(const Path& folder) const {
  if (root() != folder.root()) return text_;
  const std::vector<std::string_view> names = namesIn(*this);
  const std::vector<std::string_view> from = namesIn(folder);
  const auto [below, above] = std::ranges::mismatch(names, from);
  std::vector<std::string> steps(from.end() - above, "..");
  steps.insert(steps.end(), below, names.end());
  return steps.empty() ? "." : join(steps, "/");
}

Path Path::normalized() const {
  Path normal(root());
  for (const std::string_view name : namesIn(*this)) {
    if (!normal.empty() && !normal.text_.ends_with('/')) normal.text_ += '/';
    normal.text_ += name;
  }
  return normal.empty() && !empty() ? Path(".") : normal;
}

std::string_view fileNameOf(std::string_view name) {
  return name.substr(name.find_last_of(hasDrives ? "/\\" : "/") + 1);
}

size_t sharedFolders(std::string_view left, std::string_view right) {
  return std::count(left.begin(), std::ranges::mismatch(left, right).in1, '/');
}

bool continuesFileName(char c) {
  return isIdentifierChar(c) || c == '.' || c == '-' || c == '+' || static_cast<unsigned char>(c) >= 0x80;
}

std::string comparableName(std::string_view name) {
  return thisSystem == System::Linux ? std::string(name) : lowercase(name);
}

bool FileNameOrder::operator()(std::string_view left, std::string_view right) const {
  return thisSystem == System::Linux ? left < right : lowercase(left) < lowercase(right);
}

std::string extensionOf(std::string_view name) {
  name = fileNameOf(name);
  const size_t dot = name.rfind('.');
  return dot == npos ? std::string() : lowercase(name.substr(dot));
}

}  // namespace oclsp
