#include "lsp/settings/links.hpp"

#include <algorithm>
#include <filesystem>

#include "base/files.hpp"
#include "base/paths.hpp"

namespace oclsp {

bool Links::note(const std::string& spelled, Source source) {
  const std::string plain = std::filesystem::path(spelled).lexically_normal().generic_string();
  const std::string real = canonicalPath(spelled);
  // A ".." behind a link does not undo the name before it.
  if (plain == real || canonicalPath(plain) != real) return false;
  std::vector<std::string>& known = spellings_[real];
  const auto found = std::ranges::find(known, plain);
  if (found != known.end() && (source == Source::Workspace || found == known.begin())) return false;
  std::erase(known, plain);
  known.insert(source == Source::User ? known.begin() : known.end(), plain);
  return true;
}

std::vector<std::string> Links::to(const std::string& path) const {
  const auto found = spellings_.find(path);
  if (found == spellings_.end()) return {};
  std::vector<std::string> spellings = found->second;
  const FileStamp stamp = stampOf(path);
  std::erase_if(spellings, [&](const std::string& spelled) { return stampOf(spelled) != stamp; });
  return spellings;
}

}  // namespace oclsp
