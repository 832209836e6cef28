#include "lsp/insight/argument_sizes.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <limits>
#include <map>
#include <string>
#include <utility>

#include "base/strings.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

constexpr uint64_t highest = std::numeric_limits<uint64_t>::max();

uint64_t saturatingSum(uint64_t left, uint64_t right) {
  return left + std::min(right, highest - left);
}

std::optional<uint64_t> decimal(std::string_view digits) {
  uint64_t value = 0;
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (parsed.ec != std::errc() || parsed.ptr != end || digits.front() == '0') return std::nullopt;
  return value;
}

/// The least sizes of the structs and typedefs that a file defines outside any `#if`, which are the only
/// definitions that are sure to be the ones that the compiler saw.
class TypeSizes {
 public:
  explicit TypeSizes(std::string_view code) : lexer_(code) {
    advance();
    while (token_.kind != TokenKind::End) {
      if (token_.is("typedef") || token_.is("struct")) {
        readDeclaration();
      } else if (token_.is("{")) {
        skipBlock();
      } else {
        advance();
      }
    }
  }

  uint64_t of(std::string_view type) const {
    if (const auto numeric = numericTypeNamed(type)) return numeric->bytes();
    const auto found = sizes_.find(replaceAll(type, " ", ""));
    return found == sizes_.end() ? 0 : found->second;
  }

 private:
  /// Steps over directives, and over all that `#if` encloses.
  void advance() {
    token_ = lexer_.next();
    size_t depth = 0;
    while (token_.kind != TokenKind::End && (depth > 0 || atDirective())) {
      if (!atDirective()) {
        token_ = lexer_.next();
        continue;
      }
      token_ = lexer_.next();
      if (token_.spelling.starts_with("if")) ++depth;
      if (token_.is("endif") && depth > 0) --depth;
      while (token_.kind != TokenKind::End && !token_.startsLine) token_ = lexer_.next();
    }
  }

  bool atDirective() const { return token_.startsLine && token_.is("#"); }

  bool take(std::string_view spelling) {
    const bool found = token_.is(spelling);
    if (found) advance();
    return found;
  }

  std::string takeName() {
    if (token_.kind != TokenKind::Identifier) return {};
    std::string name(token_.spelling);
    advance();
    return name;
  }

  void skipBlock() {
    size_t depth = 0;
    do {
      if (token_.is("{")) ++depth;
      if (token_.is("}")) --depth;
      advance();
    } while (depth > 0 && token_.kind != TokenKind::End);
  }

  void readDeclaration() {
    const bool isTypedef = take("typedef");
    const uint64_t bytes = token_.is("struct") ? readStruct() : readTypeName();
    if (!isTypedef) return;
    const std::string name = takeName();
    if (token_.is(";")) sizes_[name] = bytes;
  }

  uint64_t readTypeName() {
    while (take("const") || take("volatile") || take("unsigned") || take("signed")) {
    }
    return of(take("struct") ? "struct" + takeName() : takeName());
  }

  uint64_t readStruct() {
    advance();
    const std::string tag = "struct" + takeName();
    if (!take("{")) return of(tag);
    uint64_t bytes = 0;
    while (token_.kind != TokenKind::End && !take("}")) bytes = saturatingSum(bytes, readMembers());
    return sizes_[tag] = bytes;
  }

  /// One declaration, such as `float a, b[4][4];`.
  uint64_t readMembers() {
    const uint64_t each = readTypeName();
    uint64_t bytes = 0;
    while (!takeName().empty()) {
      bytes = saturatingSum(bytes, saturatingProduct(each, readElementCount()));
      if (!take(",")) break;
    }
    while (token_.kind != TokenKind::End && !token_.is("}") && !take(";")) {
      token_.is("{") ? skipBlock() : advance();
    }
    return bytes;
  }

  uint64_t readElementCount() {
    uint64_t count = 1;
    while (take("[")) {
      const auto length = decimal(token_.spelling);
      if (length) advance();
      if (!length || !take("]")) return 0;
      count = saturatingProduct(count, *length);
    }
    return count;
  }

  Lexer lexer_;
  Token token_;
  /// Without spaces, since drivers differ on "struct pair" and "structpair".
  std::map<std::string, uint64_t> sizes_;
};

}  // namespace

std::optional<NumericType> numericTypeNamed(std::string_view name) {
  constexpr std::array<std::pair<std::string_view, uint64_t>, 11> scalars{{{"char", 1},
                                                                           {"uchar", 1},
                                                                           {"short", 2},
                                                                           {"ushort", 2},
                                                                           {"half", 2},
                                                                           {"int", 4},
                                                                           {"uint", 4},
                                                                           {"float", 4},
                                                                           {"long", 8},
                                                                           {"ulong", 8},
                                                                           {"double", 8}}};
  for (const auto& [element, bytes] : scalars) {
    if (name == element) return NumericType{element, bytes};
    const uint64_t width = name.starts_with(element) ? decimal(name.substr(element.size())).value_or(0) : 0;
    if (width == 2 || width == 3 || width == 4 || width == 8 || width == 16) {
      return NumericType{element, bytes, width};
    }
  }
  return std::nullopt;
}

uint64_t leastArgumentBytes(const KernelFacts& kernel, const Device& device, std::string_view code) {
  // GPUs address local memory with 32 bits, whatever the width of their other pointers.
  constexpr uint64_t narrowPointerBytes = 4;
  const uint64_t pointerBytes = device.number("CL_DEVICE_ADDRESS_BITS").value_or(32) / 8;
  std::optional<TypeSizes> userTypes;
  uint64_t total = 0;
  for (const KernelArgument& argument : kernel.arguments) {
    uint64_t bytes = 0;
    if (argument.type.ends_with('*')) {
      bytes = argument.addressSpace == "local" ? narrowPointerBytes : pointerBytes;
    } else if (const auto numeric = numericTypeNamed(argument.type)) {
      bytes = numeric->bytes();
    } else if (argument.addressSpace == "private" && argument.type != "sampler_t") {
      if (!userTypes) userTypes.emplace(code);
      bytes = userTypes->of(argument.type);
    }
    total = saturatingSum(total, bytes);
  }
  return total;
}

uint64_t saturatingProduct(uint64_t left, uint64_t right) {
  return right != 0 && left > highest / right ? highest : left * right;
}

}  // namespace oclsp
