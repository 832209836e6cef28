#include "lsp/workspace/host_text.hpp"

#include <utility>

#include "base/encoding.hpp"
#include "base/os/files.hpp"

namespace oclsp {

HostText readHostText(const Path& path, size_t maxBytes) {
  std::string bytes = readFile(path, maxBytes).bytes.value_or("");
  DecodedText decoded = decodeText(bytes);
  if (decoded.text) return {std::move(*decoded.text), {}};
  // In UTF-16 and UTF-32, zero bytes stand between the letters of a word.
  std::erase(bytes, '\0');
  return {toValidUtf8(bytes), std::move(decoded.problem)};
}

}  // namespace oclsp
