#include "lsp/check/requirements/needs.hpp"

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "base/strings.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/check/requirements/support.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

struct Wording {
  std::string_view subject;
  builtins::Requirement requirement;
  std::vector<std::string_view> phrases;
};

const std::vector<Wording>& wordings() {
  static const std::vector<Wording> all{
      {"Arithmetic on half",
       needsCapability("cl_khr_fp16"),
       {"half' is not allowed", "half' requires", "half precision constant", "pointer to type 'half'"}},
      {"Arithmetic on double",
       needsCapability("cl_khr_fp64"),
       {"double' requires", "double precision constant", "identifier \"double\" is undefined"}},
      {"A program-scope or static variable outside constant memory",
       needsVersion2Or("__opencl_c_program_scope_global_variables"),
       {"variable must reside in constant address space", "in function scope cannot be declared static",
        "global variables must have a constant address space", "must be declared in addrSpace constant"}},
      {"The generic address space",
       needsVersion2Or("__opencl_c_generic_address_space"),
       {"support the 'generic'", "support the '__generic'"}},
      {"A pipe",
       needsVersion2Or("__opencl_c_pipes"),
       {"support the 'pipe'", "unknown type name 'pipe'", "requires __opencl_c_pipes"}},
      {"A block", needsVersion2Or("__opencl_c_device_enqueue"), {"blocks support disabled"}},
      {"A read_write image",
       needsVersion2Or("__opencl_c_read_write_images"),
       {"'read_write' can not be used for '__read_write image",
        "'read_write' cannot be used for '__read_write image", "prior to OpenCL version 2.0"}},
      {"Writing to a 3D image",
       needsCapability("cl_khr_3d_image_writes"),
       {"write_only image3d_t' requires"}},
      {"An image", needsCapability("__opencl_c_images"), {"requires __opencl_c_images"}},
      {"A static function or variable", {{{.firstVersion = 120}}}, {"support the 'static'"}},
      {"An extern declaration", {{{.firstVersion = 120}}}, {"support the 'extern'"}},
  };
  return all;
}

template <typename Phrases = std::initializer_list<std::string_view>>
bool containsAny(std::string_view text, const Phrases& phrases) {
  return std::ranges::any_of(phrases, [text](std::string_view phrase) { return contains(text, phrase); });
}

std::vector<std::string_view> quotedIn(std::string_view message) {
  std::vector<std::string_view> quoted;
  for (size_t open = message.find_first_of("'\""); open != std::string_view::npos;) {
    const size_t close = message.find(message[open], open + 1);
    if (close == std::string_view::npos) break;
    quoted.push_back(message.substr(open + 1, close - open - 1));
    open = message.find_first_of("'\"", close + 1);
  }
  return quoted;
}

std::string_view lineOf(const Location& location) {
  if (!location.text) return {};
  const Text& text = *location.text;
  return text.slice(text.lineAround(location.span.begin));
}

std::optional<LanguageNeed> fromWording(const Diagnostic& diagnostic) {
  for (const Wording& wording : wordings()) {
    if (containsAny(diagnostic.message, wording.phrases)) {
      return LanguageNeed{std::string(wording.subject), wording.requirement};
    }
  }
  return std::nullopt;
}

/// Before OpenCL C 2.0 `pipe` is an ordinary name, and the compiler stumbles over what stands around it.
std::optional<LanguageNeed> fromPipeArgument(const Diagnostic& diagnostic) {
  if (!contains(diagnostic.message, "only be used for pipe and image") ||
      findWord(lineOf(diagnostic.location), "pipe") == std::string_view::npos) {
    return std::nullopt;
  }
  return LanguageNeed{"A pipe", needsVersion2Or("__opencl_c_pipes")};
}

/// The functions exist for int, so the compiler speaks only of a pointer to long that does not fit them.
std::optional<LanguageNeed> fromWideAtomic(const Diagnostic& diagnostic) {
  const auto speaksOfLong = [](const auto& part) { return contains(part.message, "long *"); };
  if (!speaksOfLong(diagnostic) && std::ranges::none_of(diagnostic.notes, speaksOfLong)) return std::nullopt;
  const std::string_view line = lineOf(diagnostic.location);
  const auto need = [](std::string_view extension) {
    return LanguageNeed{"A 64-bit atomic operation", needsCapability(extension)};
  };
  if (containsAny(line, {"atom_add", "atom_sub", "atom_inc", "atom_dec", "atom_xchg", "atom_cmpxchg"})) {
    return need("cl_khr_int64_base_atomics");
  }
  if (containsAny(line, {"atom_min", "atom_max", "atom_and", "atom_or", "atom_xor"})) {
    return need("cl_khr_int64_extended_atomics");
  }
  return std::nullopt;
}

std::optional<LanguageNeed> fromPointerConversion(const Diagnostic& diagnostic) {
  const std::string& message = diagnostic.message;
  const auto types = quotedIn(message);
  if (!contains(message, "changes address space of pointer") || types.size() < 2) return std::nullopt;
  const bool targetFirst = message.starts_with("initializing");
  const std::string_view from = targetFirst ? types.back() : types.front();
  const std::string_view to = targetFirst ? types.front() : types.back();
  if (!containsAny(from, {"__global", "__local"}) || containsAny(to, {"__global", "__local", "__constant"})) {
    return std::nullopt;
  }
  return LanguageNeed{"Give both pointers the same address space. A pointer that takes any address space",
                      needsVersion2Or("__opencl_c_generic_address_space")};
}

std::optional<LanguageNeed> fromMissingName(const Diagnostic& diagnostic) {
  if (!containsAny(lowercase(diagnostic.message),
                   {"undeclared", "undefined", "unknown type name", "implicit declaration", "unresolved",
                    "cannot find symbol"})) {
    return std::nullopt;
  }
  const auto quoted = quotedIn(diagnostic.message);
  std::string_view name = quoted.empty() ? diagnostic.symbol : quoted.front();
  // PoCL 3.1 renames the built-ins.
  if (name.starts_with("_cl_")) name.remove_prefix(4);
  const builtins::Builtin* builtin = builtins::find(name);
  if (builtin == nullptr || builtin->requirement.alternatives.empty()) return std::nullopt;
  return LanguageNeed{"'" + builtin->name + "'", builtin->requirement};
}

std::optional<LanguageNeed> fromNamedExtension(const Diagnostic& diagnostic) {
  if (!containsAny(diagnostic.message, {"requires", "unsupported OpenCL extension"})) return std::nullopt;
  const std::string unquoted = replaceAll(diagnostic.message, "'", " ");
  const TokenBuffer words(unquoted);
  for (const Token& word : words.all()) {
    const builtins::Builtin* builtin = builtins::find(word.spelling);
    if (builtin != nullptr && builtin->kind == builtins::Kind::Extension) {
      return LanguageNeed{"This", builtin->requirement};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<LanguageNeed> needBehind(const Diagnostic& diagnostic) {
  for (const auto recognise : {fromWording, fromPipeArgument, fromWideAtomic, fromPointerConversion,
                               fromMissingName, fromNamedExtension}) {
    if (auto need = recognise(diagnostic)) return need;
  }
  return std::nullopt;
}

}  // namespace oclsp
