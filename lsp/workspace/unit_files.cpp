#include "lsp/workspace/unit_files.hpp"

#include <algorithm>

#include "base/strings.hpp"
#include "lsp/preprocess/include_graph.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp {
namespace {

constexpr size_t unitsKept = 256;

MacroValues mostCapableDevice(const PreparedUnit& unit) {
  MacroValues macros{{"__OPENCL_VERSION__", "310"}, {"__OPENCL_C_VERSION__", "310"},
                     {"__IMAGE_SUPPORT__", "1"},    {"__ENDIAN_LITTLE__", "1"},
                     {"CL_VERSION_1_0", "100"},     {"CL_VERSION_1_1", "110"},
                     {"CL_VERSION_1_2", "120"},     {"CL_VERSION_2_0", "200"},
                     {"CL_VERSION_3_0", "300"},     {"CL_VERSION_3_1", "310"}};
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      // Very few directives name a feature, which does not pay for keeping the tokens of every header.
      if (!contains(file->code(directive.operand), "cl_")) continue;
      const TokenBuffer operand(file->code(directive.operand));
      for (const TokenRef word : operand.all()) {
        if (word.spelling.starts_with("cl_") || word.spelling.starts_with("__opencl_c_"))
          macros.emplace(word.spelling, "1");
      }
    }
  }
  return macros;
}

}  // namespace

SourceUse UnitFiles::useOf(const SourceId& source, const Unit& unit, AssumedDevice device) {
  auto known = std::ranges::find_if(
      followed_, [&](const FollowedUnit& each) { return each.device == device && each.unit == unit; });
  const auto isCurrent = [this](const auto& used) { return versionOf(used.first) == used.second.version; };
  if (known == followed_.end()) {
    if (followed_.size() == unitsKept) followed_.erase(followed_.begin());
    known = followed_.insert(followed_.end(), follow(unit, device));
  } else if (!std::ranges::all_of(known->sources, isCurrent)) {
    *known = follow(unit, device);
  }
  const auto used = known->sources.find(source);
  return used == known->sources.end() ? SourceUse::None : used->second.use;
}

void UnitFiles::forget(std::string_view fileName) {
  std::erase_if(followed_, [&](const FollowedUnit& each) { return each.names.contains(fileName); });
}

UnitFiles::DocumentVersion UnitFiles::versionOf(const SourceId& source) const {
  const OpenBuffer* buffer = store_.bufferOf(source);
  return buffer != nullptr ? DocumentVersion{buffer->text} : DocumentVersion{nullptr, stampOf(source.file())};
}

UnitFiles::FollowedUnit UnitFiles::follow(const Unit& unit, AssumedDevice device) {
  PreparedUnit facts = followIncludes(unit, sources_, nullptr).facts;
  if (device == AssumedDevice::Capable) {
    const MacroValues macros = mostCapableDevice(facts);
    facts = followIncludes(unit, sources_, &macros).facts;
  }
  FollowedUnit followed{unit, device};
  for (const SourcePtr& file : facts.map.sources) followed.sources.try_emplace(file->id());
  for (const Fragment& fragment : unit.fragments) {
    if (!fragment.source.empty()) followed.sources[fragment.source].use = SourceUse::Read;
  }
  for (const Include& include : facts.includes) {
    followed.names.emplace(fileNameOf(replaceAll(include.name, "\\", "/")));
    if (include.live && !include.target.empty()) followed.sources[include.target].use = SourceUse::Read;
  }
  for (auto& [source, used] : followed.sources) {
    used.version = versionOf(source);
    followed.names.emplace(source.name());
  }
  return followed;
}

}  // namespace oclsp
