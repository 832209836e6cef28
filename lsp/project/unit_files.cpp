#include "lsp/project/unit_files.hpp"

#include <algorithm>

#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/source/include_graph.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

constexpr size_t unitsKept = 256;

MacroValues mostCapableDevice(const Assembly& unit) {
  MacroValues macros{{"__OPENCL_VERSION__", "310"}, {"__OPENCL_C_VERSION__", "310"},
                     {"__IMAGE_SUPPORT__", "1"},    {"__ENDIAN_LITTLE__", "1"},
                     {"CL_VERSION_1_0", "100"},     {"CL_VERSION_1_1", "110"},
                     {"CL_VERSION_1_2", "120"},     {"CL_VERSION_2_0", "200"},
                     {"CL_VERSION_3_0", "300"},     {"CL_VERSION_3_1", "310"}};
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      Lexer lexer(file->code(directive.operand));
      for (Token word = lexer.next(); word.kind != TokenKind::End; word = lexer.next()) {
        if (word.spelling.starts_with("cl_") || word.spelling.starts_with("__opencl_c_"))
          macros.emplace(word.spelling, "1");
      }
    }
  }
  return macros;
}

}  // namespace

UnitFiles::Use UnitFiles::useOf(const std::string& path, const Unit& unit, Device device) {
  auto known = std::ranges::find_if(known_, [&](const Known& each) {
    return each.unit.path == unit.path && each.device == device && each.unit == unit;
  });
  const auto isCurrent = [this](const auto& file) { return versionOf(file.first) == file.second.version; };
  if (known == known_.end()) {
    if (known_.size() == unitsKept) known_.erase(known_.begin());
    known = known_.insert(known_.end(), follow(unit, device));
  } else if (!std::ranges::all_of(known->files, isCurrent)) {
    *known = follow(unit, device);
  }
  const auto file = known->files.find(path);
  return file == known->files.end() ? Use::None : file->second.use;
}

void UnitFiles::forget(const std::string& path) {
  std::erase_if(known_, [name = fileNameOf(path)](const Known& known) { return known.names.contains(name); });
}

UnitFiles::Version UnitFiles::versionOf(const std::string& path) const {
  const auto buffer = store_.buffers().find(path);
  return buffer != store_.buffers().end() ? Version{buffer->second.text} : Version{nullptr, stampOf(path)};
}

UnitFiles::Known UnitFiles::follow(const Unit& unit, Device device) {
  Assembly facts = followIncludes(unit, sources_, nullptr).facts;
  if (device == Device::Capable) {
    const MacroValues macros = mostCapableDevice(facts);
    facts = followIncludes(unit, sources_, &macros).facts;
  }
  Known known{unit, device};
  for (const SourcePtr& source : facts.map.sources) known.files[source->path()];
  for (const Fragment& fragment : unit.fragments) {
    if (!fragment.path.empty()) known.files[fragment.path].use = Use::Read;
  }
  for (const Include& include : facts.includes) {
    known.names.emplace(fileNameOf(replaceAll(include.name, "\\", "/")));
    if (include.live && !include.target.empty()) known.files[include.target].use = Use::Read;
  }
  for (auto& [path, file] : known.files) {
    file.version = versionOf(path);
    known.names.emplace(fileNameOf(path));
  }
  return known;
}

}  // namespace oclsp
