#include "lsp/workspace/settings/problems.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/workspace/settings/allowlist.hpp"
#include "lsp/workspace/settings/options.hpp"

namespace oclsp {
namespace {

class Inspection {
 public:
  Inspection(const Settings& settings, const Privileges& granted)
      : settings_(settings), granted_(granted), problems_(settings.problems) {}

  std::vector<Diagnostic> run() && {
    inspectPrivileges();
    inspect(settings_.build.options);
    for (const ProgramEntry& entry : settings_.entries) inspect(entry);
    for (const RecordedProgram& program : settings_.recorded) inspect(program);
    return std::move(problems_);
  }

 private:
  void warn(const std::optional<Location>& origin, std::string_view message) {
    if (problems_.size() >= limits::diagnosticsPerFile) return;
    problems_.push_back(settings_.problem(Severity::Warning, origin, message));
  }

  /// Editors repeat the user's own keys in each folder's settings, so only a difference is worth a warning.
  void inspectPrivileges() {
    const Privileges& asked = settings_.privileges;
    if (settings_.path.empty() && !std::ranges::includes(granted_.remotes, asked.remotes)) {
      warn({}, ignoredPrivilegeMessage("remotes"));
    }
    const auto exceeds = [](const auto& items, const auto& granted) {
      return std::ranges::any_of(items,
                                 [&](const auto& item) { return std::ranges::count(granted, item) == 0; });
    };
    if (exceeds(asked.allowedOptions, granted_.allowedOptions))
      warn({}, ignoredPrivilegeMessage("allowOptions"));
    if (exceeds(asked.trustedFolders, granted_.trustedFolders))
      warn({}, ignoredPrivilegeMessage("trustedFolders"));
    if (settings_.path.empty() && asked.confine && *asked.confine != granted_.confine.value_or(true))
      warn({}, ignoredPrivilegeMessage("confine"));
    if (settings_.path.empty() && asked.libraries.filledFrom(granted_.libraries) != granted_.libraries)
      warn({}, ignoredPrivilegeMessage("libraries"));
  }

  void inspect(const std::vector<WrittenOption>& options) {
    for (const WrittenOption& option : options) {
      if (isAllowedOption(option.words, granted_.allowedOptions)) continue;
      const std::string text = join(option.words, " ");
      if (const std::string odd = nameOfOddCharacter(text); !odd.empty()) {
        warn(option.origin, fmt::format("'{}' was dropped, since it holds {}; type it again, or if it "
                                        "belongs to the option before, put that one's value in quotes",
                                        text, odd));
        continue;
      }
      warn(option.origin,
           text.starts_with('-')
               ? fmt::format(
                     "the option '{}' was dropped, since it is not known to be harmless; to pass it on, "
                     "add it to \"allowOptions\" in your own settings ({})",
                     text, ownSettingsName())
               : fmt::format(
                     "'{}' was dropped, since it is not an option; if it belongs to the one before, put "
                     "that one's value in quotes",
                     text));
    }
  }

  void inspect(const ProgramEntry& entry) {
    inspect(entry.build.options);
    inspect(entry.link.options);
    for (const FilePattern& pattern : entry.files) {
      if (!pattern.selectsNothing()) continue;
      warn(pattern.origin(), fmt::format("\"{}\" matches no file; paths are relative to {}",
                                         pattern.spelling(), settings_.folder.str()));
    }
    for (const Fragment& fragment : entry.fragments()) {
      if (fragment.source.empty() || isRegularFile(fragment.source.file())) continue;
      problems_.push_back(settings_.problem(
          Severity::Error, fragment.origin,
          fmt::format("cannot {} {}: {}; paths are relative to {}",
                      std::ranges::count(entry.leading, fragment) > 0 ? "prepend" : "append",
                      fragment.source.displayFrom(settings_.folder),
                      readFile(fragment.source.file(), 0).problem, settings_.folder.str())));
    }
  }

  void inspect(const RecordedProgram& program) {
    if (const Fragment* missing = missingFileOf(program)) {
      warn(missing->origin, fmt::format("{} is gone, so this recording is not used; run `oclsp record` again",
                                        missing->source.displayFrom(settings_.folder)));
      return;
    }
    for (const RecordedUnit& unit : program.units) inspect(unit.build.options);
    inspect(program.link.options);
  }

  const Settings& settings_;
  const Privileges& granted_;
  std::vector<Diagnostic> problems_;
};

}  // namespace

std::vector<Diagnostic> problemsOf(const SettingsLayers& layers) {
  std::vector<Diagnostic> problems;
  for (const Settings* settings : layers.weakestFirst()) {
    for (Diagnostic& problem : Inspection(*settings, layers.privileges).run())
      problems.push_back(std::move(problem));
  }
  return problems;
}

const Fragment* missingFileOf(const RecordedProgram& program) {
  for (const RecordedUnit& unit : program.units) {
    for (const Fragment* file : unit.files()) {
      if (!exists(file->source.file())) return file;
    }
  }
  return nullptr;
}

}  // namespace oclsp
