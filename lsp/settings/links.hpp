// The paths by which symbolic links lead to files.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace oclsp {

class Links {
 public:
  enum class Source { User, Workspace };

  /// Keeps the absolute path `spelled` if it leads through a link. Returns whether that changed anything.
  bool note(const std::string& spelled, Source source);
  /// The spellings that still lead to the canonical `path`, the user's latest first.
  std::vector<std::string> to(const std::string& path) const;

 private:
  std::map<std::string, std::vector<std::string>> spellings_;
};

}  // namespace oclsp
