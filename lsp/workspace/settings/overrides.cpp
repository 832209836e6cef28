#include "lsp/workspace/settings/overrides.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/options.hpp"
#include "lsp/workspace/settings/problems.hpp"

namespace oclsp {
namespace {

struct WrittenValue {
  /// As a message shows it.
  std::string text;
  std::optional<Location> origin;
};

/// Keyed by what they set, such as "-D TILE". Two values with the same key contradict each other.
using WrittenValues = std::map<std::string, WrittenValue>;

WrittenValues valuesIn(const BuildSettings& build) {
  const auto originIn = [](const auto& origins, const std::string& name) {
    const auto found = origins.find(name);
    return found != origins.end() ? found->second : std::nullopt;
  };
  WrittenValues values;
  for (const WrittenOption& option : build.options) {
    const std::string text = join(option.words, " ");
    values[identityOfOption(text)] = {text, option.origin};
  }
  for (const MacroOption& macro : build.macros) {
    values["-D " + macro.name.substr(0, macro.name.find('('))] = {
        macro.value ? fmt::format("-D {}={}", macro.name, trim(*macro.value)) : "-U " + macro.name,
        originIn(build.macroOrigins, macro.name)};
  }
  for (const auto& [word, text] : build.replacements)
    values["replace " + word] = {fmt::format("{} for {}", trim(text), word),
                                 originIn(build.replacementOrigins, word)};
  return values;
}

class Comparison {
 public:
  Comparison(const Settings& project, const EntryHasFile& hasFile) : project_(project), hasFile_(hasFile) {
    for (const ProgramEntry& entry : project.entries) ofEntries_[&entry] = valuesIn(entry.build);
  }

  void compare(const RecordedUnit& unit) {
    std::vector<const ProgramEntry*> entries;
    for (const ProgramEntry& entry : project_.entries) {
      if (hasFile_(entry, unit.source)) entries.push_back(&entry);
    }
    const std::string file = unit.source.displayFrom(project_.folder);
    const auto isBare = [](const ProgramEntry* entry) { return entry->fragments().empty(); };
    if (unit.fragments.size() > 1 && !entries.empty() && std::ranges::all_of(entries, isBare) &&
        !entries.front()->files.empty()) {
      warn(entries.front()->files.front().origin(),
           fmt::format(
               "this entry builds {} without the text and files that the host was recorded to join to it; "
               "give them as \"prelude\" and \"prepend\", or remove the entry",
               file));
    }
    if (entries.empty()) entries.push_back(nullptr);
    for (const auto& recorded : valuesIn(unit.build)) {
      const auto keepsIt = [&](const ProgramEntry* entry) {
        const WrittenValue* own = valueFor(entry, recorded.first);
        return own == nullptr || own->text == recorded.second.text;
      };
      if (std::ranges::any_of(entries, keepsIt)) continue;
      const WrittenValue& own = *valueFor(entries.front(), recorded.first);
      warn(own.origin, fmt::format("'{}' overrides '{}', which the host was recorded to use for {}; remove "
                                   "it to check what the host builds",
                                   own.text, recorded.second.text, file));
    }
  }

  std::vector<Diagnostic> warnings() && { return std::move(warnings_); }

 private:
  /// `entry` is null for a file that has none.
  const WrittenValue* valueFor(const ProgramEntry* entry, const std::string& key) {
    for (const WrittenValues* values : {&ofEntries_[entry], &ofTopLevel_}) {
      if (const auto found = values->find(key); found != values->end()) return &found->second;
    }
    return nullptr;
  }

  void warn(const std::optional<Location>& origin, const std::string& message) {
    if (!origin || warned_.size() >= limits::diagnosticsPerFile || !warned_.insert(origin->span).second)
      return;
    warnings_.push_back(project_.problem(Severity::Warning, origin, message));
    warnings_.back().code = overrideCode;
  }

  const Settings& project_;
  const EntryHasFile& hasFile_;
  WrittenValues ofTopLevel_ = valuesIn(project_.build);
  std::map<const ProgramEntry*, WrittenValues> ofEntries_;
  std::set<Span> warned_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> overridesOfRecording(const SettingsLayers& layers, const EntryHasFile& hasFile) {
  if (layers.project->path.empty() || layers.recording->recorded.empty()) return {};
  Comparison comparison(*layers.project, hasFile);
  for (const RecordedProgram& program : layers.recording->recorded) {
    if (missingFileOf(program) != nullptr) continue;
    for (const RecordedUnit& unit : program.units) comparison.compare(unit);
  }
  return std::move(comparison).warnings();
}

}  // namespace oclsp
