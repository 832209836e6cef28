#include "lsp/settings/overrides.hpp"

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <span>

#include <fmt/core.h>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/settings/json_tree.hpp"
#include "lsp/settings/options.hpp"
#include "lsp/settings/problems.hpp"

namespace oclsp {
namespace {

struct WrittenValue {
  /// As a message shows it.
  std::string text;
  /// Finds it in oclsp.json.
  std::function<std::optional<Span>()> locate;
};

/// By what they set, so that those of one key contradict each other.
using WrittenValues = std::map<std::string, WrittenValue>;

std::optional<Span> spanOf(const std::optional<Location>& origin) {
  return origin ? std::optional(origin->span) : std::nullopt;
}

/// Where a name stands among the members of `key`, or else among the options, of an object in oclsp.json.
std::optional<Span> spanOfName(const JsonValue& object, std::string_view key, std::string_view name) {
  const JsonValue* members = object.member(key);
  if (const JsonValue* member = members != nullptr ? members->member(name) : nullptr) return member->keySpan;
  const JsonValue* options = object.member("options");
  if (options == nullptr) return std::nullopt;
  for (const JsonValue& item : options->items.empty() ? std::span(options, 1) : std::span(options->items)) {
    for (const Option& option : parseOptions(item.text)) {
      if (parseDefinition(option.words.back()).name == name) return item.spanOfPart(option.span);
    }
  }
  return options->span;
}

WrittenValues valuesIn(const BuildSettings& build, const JsonValue& object) {
  WrittenValues values;
  for (const WrittenOption& option : build.options) {
    const std::string text = join(option.words, " ");
    values[identityOfOption(text)] = {text, [&option] { return spanOf(option.origin); }};
  }
  for (const MacroOption& macro : build.macros) {
    values["-D " + macro.name.substr(0, macro.name.find('('))] = {
        macro.value ? fmt::format("-D {}={}", macro.name, trim(*macro.value)) : "-U " + macro.name,
        [&object, &macro] { return spanOfName(object, "defines", macro.name); }};
  }
  for (const auto& entry : build.replacements)
    values["replace " + entry.first] = {
        fmt::format("{} for {}", trim(entry.second), entry.first),
        [&object, &entry] { return spanOfName(object, "replace", entry.first); }};
  return values;
}

class Comparison {
 public:
  Comparison(const Settings& project, const EntryHasFile& hasFile) : project_(project), hasFile_(hasFile) {
    const JsonValue* programs = document_.root.member("programs");
    for (size_t index = 0;
         programs != nullptr && index < std::min(programs->items.size(), project.entries.size()); ++index)
      ofEntries_[&project.entries[index]] = valuesIn(project.entries[index].build, programs->items[index]);
  }

  void compare(const RecordedUnit& unit) {
    std::vector<const ProgramEntry*> entries;
    for (const ProgramEntry& entry : project_.entries) {
      if (hasFile_(entry, unit.path)) entries.push_back(&entry);
    }
    const std::string file = displayPath(unit.path, project_.folder);
    const auto isBare = [](const ProgramEntry* entry) { return entry->leading.empty(); };
    if (unit.fragments.size() > 1 && !entries.empty() && std::ranges::all_of(entries, isBare) &&
        !entries.front()->files.empty()) {
      warn(spanOf(entries.front()->files.front().origin()),
           fmt::format(
               "this entry builds {} without the text and files that the host was recorded to join to it; "
               "give them as \"prelude\" and \"prepend\", or remove the entry",
               file));
    }
    if (entries.empty()) entries.push_back(nullptr);
    for (const auto& recorded : valuesIn(unit.build, document_.root)) {
      const auto keepsIt = [&](const ProgramEntry* entry) {
        const WrittenValue* own = valueFor(entry, recorded.first);
        return own == nullptr || own->text == recorded.second.text;
      };
      if (std::ranges::any_of(entries, keepsIt)) continue;
      const WrittenValue& own = *valueFor(entries.front(), recorded.first);
      if (!told_.insert(&own).second) continue;
      warn(own.locate(), fmt::format("'{}' overrides '{}', which the host was recorded to use for {}; remove "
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

  void warn(const std::optional<Span>& span, const std::string& message) {
    if (!span || warned_.size() >= limits::diagnosticsPerFile || !warned_.insert(*span).second) return;
    warnings_.push_back(project_.problem(Severity::Warning, Location{project_.path, text_, *span}, message));
    warnings_.back().code = overrideCode;
  }

  const Settings& project_;
  const EntryHasFile& hasFile_;
  TextPtr text_ = makeText(decodeFile(readFile(project_.path, limits::settingsBytes).bytes.value_or("")));
  JsonDocument document_ = parseJsonTree(text_->view());
  WrittenValues ofTopLevel_ = valuesIn(project_.build, document_.root);
  std::map<const ProgramEntry*, WrittenValues> ofEntries_;
  std::set<const WrittenValue*> told_;
  std::set<Span> warned_;
  std::vector<Diagnostic> warnings_;
};

}  // namespace

std::vector<Diagnostic> overridesOfRecording(const Layers& layers, const EntryHasFile& hasFile) {
  if (layers.project->path.empty() || layers.recording->recorded.empty()) return {};
  Comparison comparison(*layers.project, hasFile);
  for (const RecordedProgram& program : layers.recording->recorded) {
    if (missingFileOf(program) != nullptr) continue;
    for (const RecordedUnit& unit : program.units) comparison.compare(unit);
  }
  return std::move(comparison).warnings();
}

}  // namespace oclsp
