#include "protocol/uri.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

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

}  // namespace

Uri Uri::fromPath(const Path& absolutePath) {
  std::string spelling = "file://";
  for (const char c : absolutePath.str()) {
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
    if (rest.starts_with("//")) {
      const std::string host = lowercase(rest.substr(2, rest.find('/', 2) - 2));
      if (!host.empty() && host != "localhost") return std::nullopt;
      rest.remove_prefix(2 + host.size());
    }
  }
  // A file has no query or fragment, so "?" and "#" are part of a name that the client did not escape.
  Path path(isBarePath ? spelling_ : percentDecoded(rest));
  if (!path.isAbsolute() || std::ranges::count(path.str(), '\0') > 0) return std::nullopt;
  return path;
}

}  // namespace oclsp::protocol
