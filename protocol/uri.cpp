#include "protocol/uri.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/os/system.hpp"
#include "base/strings.hpp"

namespace oclsp::protocol {
namespace {

/// A percent sign that starts no escape stands for itself.
std::string percentDecoded(std::string_view text) {
  std::string decoded;
  for (size_t offset = 0; offset < text.size(); ++offset) {
    const char* digits = text.data() + offset + 1;
    unsigned char byte = 0;
    if (text[offset] == '%' && offset + 2 < text.size() &&
        std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2) {
      decoded += static_cast<char>(byte);
      offset += 2;
    } else {
      decoded += text[offset];
    }
  }
  return decoded;
}

/// `text` is all that follows "file:", decoded. Editors write a drive behind any number of slashes, with a
/// colon or a bar. A share's server is the URI's host, or follows an empty one.
Path windowsPath(std::string text) {
  std::ranges::replace(text, '\\', '/');
  if (lowercase(text).starts_with("//localhost/") && text.find_first_of(":|") == 13) text.erase(0, 11);
  const size_t slashes = std::min(text.find_first_not_of('/'), text.size());
  std::string rest = text.substr(slashes);
  if (rest.find_first_of(":|") == 1) return Path(rest.replace(1, 1, rest.size() == 2 ? ":/" : ":"));
  if (slashes == 0 || text == "//") return {};
  return Path((slashes == 2 || slashes > 3 || rest.starts_with("?/") ? "//" : "/") + rest);
}

}  // namespace

Uri Uri::fromPath(const Path& absolutePath) {
  const std::string_view root = absolutePath.root();
  std::string_view rest = absolutePath.str();
  std::string spelling = root.starts_with("//") ? "file:" : "file://";
  // A drive keeps its colon, as in "file:///C:/src".
  if (root.ends_with(":/")) {
    spelling += "/" + std::string(root);
    rest.remove_prefix(root.size());
  }
  for (const char c : rest) {
    if (isIdentifierChar(c) || c == '/' || c == '.' || c == '-' || c == '~') {
      spelling += c;
    } else {
      spelling += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return Uri(std::move(spelling));
}

std::optional<Path> Uri::path() const {
  constexpr std::string_view scheme = "file:";
  std::string_view rest = spelling_;
  // Some clients send a bare path.
  const bool isBarePath = Path(spelling_).isAbsolute();
  if (!isBarePath) {
    if (lowercase(rest.substr(0, scheme.size())) != scheme) return std::nullopt;
    rest.remove_prefix(scheme.size());
    if (thisSystem != System::Windows && rest.starts_with("//")) {
      const std::string host = lowercase(rest.substr(2, rest.find('/', 2) - 2));
      if (!host.empty() && host != "localhost") return std::nullopt;
      rest.remove_prefix(2 + host.size());
    }
  }
  // A file has no query or fragment, so "?" and "#" are part of a name that the client did not escape.
  Path path(isBarePath ? spelling_ : percentDecoded(rest));
  if (thisSystem == System::Windows && !isBarePath) path = windowsPath(percentDecoded(rest));
  if (!path.isAbsolute() || std::ranges::count(path.str(), '\0') > 0) return std::nullopt;
  return path;
}

}  // namespace oclsp::protocol
