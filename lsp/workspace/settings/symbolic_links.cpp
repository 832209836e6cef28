#include "lsp/workspace/settings/symbolic_links.hpp"

#include <algorithm>

#include "base/os/files.hpp"

namespace oclsp {

bool SymbolicLinks::note(const Path& spelled, LinkOrigin origin) {
  const Path plain = spelled.normalized();
  const Path real = spelled.canonical();
  // After a link, ".." leads to the parent of its target, so `plain` may name another file.
  if (plain == real || plain.canonical() != real) return false;
  std::vector<Path>& known = spellings_[real];
  const auto found = std::ranges::find(known, plain);
  if (found != known.end() && (origin == LinkOrigin::Index || found == known.begin())) return false;
  std::erase(known, plain);
  known.insert(origin == LinkOrigin::User ? known.begin() : known.end(), plain);
  return true;
}

std::vector<Path> SymbolicLinks::to(const Path& path) const {
  const auto found = spellings_.find(path);
  if (found == spellings_.end()) return {};
  std::vector<Path> spellings = found->second;
  const FileStamp stamp = stampOf(path);
  std::erase_if(spellings, [&](const Path& spelled) { return stampOf(spelled) != stamp; });
  return spellings;
}

}  // namespace oclsp
