#include "lsp/host/host_language.hpp"

#include <algorithm>
#include <array>
#include <string>

#include "base/os/path.hpp"
#include "base/strings.hpp"

namespace oclsp {
namespace {

/// Whether `void` stands near a `kernel`, as it does in the head of one.
bool mayDefineKernel(std::string_view text) {
  constexpr size_t before = 12;
  constexpr size_t after = 200;
  for (size_t at = 0; (at = text.find("kernel", at)) != npos; ++at) {
    const std::string_view lead = text.substr(at - std::min(at, before), std::min(at, before));
    const std::string_view rest = text.substr(at + 6, after);
    if (rest.empty() || isIdentifierChar(rest.front())) continue;
    if (contains(lead, "void") || contains(rest.substr(0, rest.find(';')), "void") || lead.ends_with("__"))
      return true;
  }
  return false;
}

}  // namespace

HostLanguage hostLanguageOf(std::string_view name, std::string_view languageId) {
  using enum HostLanguage;
  struct Known {
    HostLanguage language;
    std::string_view ids;
    std::string_view extensions;
  };
  constexpr std::array<Known, 6> all{{{C, "c", ".c"},
                                      {Cpp, "cpp", ".cpp .cc .cxx .h .hh .hpp .hxx .inc .inl"},
                                      {Python, "python", ".py .pyw"},
                                      {Rust, "rust", ".rs"},
                                      {Java, "java", ".java"},
                                      {CSharp, "csharp cs", ".cs"}}};
  const std::string extension = extensionOf(name);
  for (const Known& known : all) {
    if (extension.empty() ? std::ranges::count(split(known.ids, ' '), languageId) > 0
                          : std::ranges::count(split(known.extensions, ' '), extension) > 0)
      return known.language;
  }
  return None;
}

bool mayUseOpenCl(std::string_view text) {
  // These are the bindings themselves, of which many projects keep a copy.
  if (contains(text.substr(0, 1024), "The Khronos Group") && contains(text, "namespace cl {")) return false;
  constexpr std::array signs{"opencl",   "clcreate", "clsetkernelarg", "cl::",      "ocl_core",      "cloo",
                             "org.jocl", "proque",   "cl.program",     "cl.kernel", "computeprogram"};
  const std::string small = lowercase(text);
  return std::ranges::any_of(signs, [&](const char* sign) { return contains(small, sign); }) ||
         mayDefineKernel(text);
}

}  // namespace oclsp
