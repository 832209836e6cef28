#include "lsp/ide/fixes/inferred_entries.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/ide/fixes/settings_edit.hpp"
#include "lsp/ide/inferred_builds.hpp"

namespace oclsp::ide {
namespace {

std::string jsonValueOf(const std::string& value) {
  const bool isInteger = !value.empty() && value.size() < 10 && std::ranges::all_of(value, isDigit) &&
                         (value == "0" || value[0] != '0');
  return isInteger ? value : jsonString(value);
}

/// All members of the entry but its files.
std::string membersOf(const InferredBuild& build, const Path& folder) {
  const auto pathOf = [&](const Fragment& fragment) {
    return jsonString(fragment.source.file().relativeTo(folder));
  };
  const auto pieceOf = [&](const Fragment& fragment) {
    return fragment.source.empty() ? R"({"text": )" + jsonString(fragment.text) + "}"
                                   : R"({"file": )" + pathOf(fragment) + "}";
  };
  const auto defineOf = [](const InferredMacro& each) {
    return jsonString(each.macro.name) + ": " + jsonValueOf(each.macro.value.value_or(""));
  };
  std::string text;
  if (!build.variant.empty()) text += R"(, "name": )" + jsonString(build.variant);
  if (std::ranges::count(build.leading, SourceId(), &Fragment::source) > 0) {
    text += R"(, "source": [)" + join(collect(build.leading, pieceOf), ", ") + R"(, {"file": "${file}"}])";
  } else if (!build.leading.empty()) {
    text += R"(, "prepend": [)" + join(collect(build.leading, pathOf), ", ") + "]";
  }
  if (!build.options.empty()) text += R"(, "options": )" + jsonString(joinOptions(build.options));
  const auto folderOf = [&](const Path& path) {
    return jsonString(path == folder ? "." : path.relativeTo(folder));
  };
  if (!build.includeDirs.empty())
    text += R"(, "includeDirs": [)" + join(collect(build.includeDirs, folderOf), ", ") + "]";
  const auto fieldOf = [](const auto& field) {
    return jsonString(field.first) + ": " + jsonString(field.second);
  };
  if (!build.evidence->fields.empty())
    text += R"(, "replace": {)" + join(collect(build.evidence->fields, fieldOf), ", ") + "}";
  if (!build.macros.empty()) text += R"(, "defines": {)" + join(collect(build.macros, defineOf), ", ") + "}";
  return text;
}

std::string commentOn(const InferredBuild& build, const Path& folder) {
  const std::vector<Location> reasons = build.reasons();
  std::string text = reasons.empty()
                         ? ""
                         : fmt::format(" From {}:{}.", reasons.front().source.file().relativeTo(folder),
                                       reasons.front().line());
  if (const std::vector<std::string> assumed = build.assumedMacros(); !assumed.empty())
    text += " The host computes these, so their values are assumed: " + join(assumed, ", ") + ".";
  return text.empty() ? "" : "//" + oneLine(text);
}

}  // namespace

std::string entryFor(const InferredBuild& build, std::span<const SourceId> files, const Path& folder,
                     const std::string& newLine) {
  const auto patternOf = [&](const SourceId& file) { return jsonString(file.file().relativeTo(folder)); };
  const std::string comment = commentOn(build, folder);
  return fmt::format(R"({}{{"files": [{}]{}}})", comment.empty() ? "" : comment + newLine,
                     join(collect(files, patternOf), ", "), membersOf(build, folder));
}

std::string settingsFor(std::span<const ProgramPtr> programs, const Path& folder) {
  std::map<SourceId, std::vector<ProgramPtr>> byFile;
  for (const ProgramPtr& program : programs) byFile[program->units.front().source].push_back(program);
  struct AlikeFiles {
    InferredBuildPtr build;
    std::vector<SourceId> files;
  };
  std::vector<AlikeFiles> groups;
  std::map<std::pair<std::string, std::vector<std::string>>, size_t> known;
  for (const auto& [file, all] : byFile) {
    for (const ProgramPtr& program : inferredAmong(all)) {
      const InferredBuild& build = *program->inferred;
      const auto [group, isNew] =
          known.try_emplace({membersOf(build, folder), build.assumedMacros()}, groups.size());
      if (isNew) groups.push_back({program->inferred});
      groups[group->second].files.push_back(file);
    }
  }
  if (groups.empty()) return "";
  const std::string newLine = "\n    ";
  const auto entryOf = [&](const AlikeFiles& group) {
    return entryFor(*group.build, group.files, folder, newLine);
  };
  return "{\n  \"programs\": [" + newLine + join(collect(groups, entryOf), "," + newLine) + "\n  ]\n}\n";
}

}  // namespace oclsp::ide
