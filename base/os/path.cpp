#include "base/os/path.hpp"

#include <algorithm>
#include <filesystem>

#include "base/strings.hpp"

namespace oclsp {

bool Path::isAbsolute() const {
  return text_.starts_with('/');
}

Path Path::parent() const {
  const size_t slash = text_.rfind('/');
  return slash == npos ? Path() : Path(text_.substr(0, std::max<size_t>(slash, 1)));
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
  return std::filesystem::path(text_).lexically_relative(folder.text_).generic_string();
}

Path Path::normalized() const {
  return Path(std::filesystem::path(text_).lexically_normal().generic_string());
}

Path Path::canonical() const {
  const std::filesystem::path absolute = isAbsolute() ? text_ : (workingDirectory() / text_).text_;
  std::error_code error;
  const std::filesystem::path resolved = std::filesystem::weakly_canonical(absolute, error);
  std::string canonical = (error ? absolute.lexically_normal() : resolved).generic_string();
  if (canonical.size() > 1 && canonical.ends_with('/')) canonical.pop_back();
  return Path(std::move(canonical));
}

Path workingDirectory() {
  std::error_code error;
  const std::filesystem::path folder = std::filesystem::current_path(error);
  return Path(error ? "/" : folder.generic_string());
}

void setWorkingDirectory(const Path& folder) {
  std::error_code ignored;
  std::filesystem::current_path(folder.str(), ignored);
}

std::string_view fileNameOf(std::string_view name) {
  return name.substr(name.rfind('/') + 1);
}

std::string extensionOf(std::string_view name) {
  name = fileNameOf(name);
  const size_t dot = name.rfind('.');
  return dot == npos ? std::string() : lowercase(name.substr(dot));
}

}  // namespace oclsp
