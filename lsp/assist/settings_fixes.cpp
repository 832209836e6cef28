#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/assist/fixes.hpp"
#include "lsp/assist/settings_edit.hpp"
#include "lsp/assist/typos.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/project/project.hpp"
#include "lsp/settings/settings.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

constexpr size_t mostFoldersOffered = 8;
constexpr std::string_view versionFlag = "-cl-std=";

/// The oclsp.json that applies to the unit, or else where one belongs: in the innermost root, or beside it.
std::string settingsPathFor(const Unit& unit, Project& project) {
  for (const std::string& file : project.configuration().filesFor(unit.path)) {
    if (fileNameOf(file) == projectFileName) return file;
  }
  std::string_view folder;
  for (const std::string& root : project.roots()) {
    if (isWithin(unit.path, root) && root.size() > folder.size()) folder = root;
  }
  return joinPath(folder.empty() ? parentOf(unit.path) : folder, projectFileName);
}

bool looksLikeMacro(std::string_view name) {
  return name != lowercase(name) && std::ranges::none_of(name, [](char c) { return c >= 'a' && c <= 'z'; });
}

const Location* siblingDefinition(const Diagnostic& diagnostic) {
  const bool namesOne = diagnostic.code == "sibling-definition" && !diagnostic.notes.empty() &&
                        diagnostic.notes.front().location;
  return namesOne ? &*diagnostic.notes.front().location : nullptr;
}

class SettingsFixer {
 public:
  SettingsFixer(const Diagnostic& diagnostic, const Unit& unit, Project& project)
      : diagnostic_(diagnostic),
        unit_(unit),
        project_(project),
        path_(settingsPathFor(unit, project)),
        text_(project.textOf(path_)) {}

  std::vector<Fix> fixes(std::span<const Diagnostic> others) {
    if (!text_ && stampOf(path_).kind != FileKind::Missing) return {};
    chooseVersion();
    findHeader();
    define();
    linkSiblings(others);
    return std::move(fixes_);
  }

 private:
  std::string_view settings() const { return text_ ? text_->view() : ""; }

  std::string spelled(std::string_view path) const {
    const std::string relative = relativePath(path, parentOf(path_));
    return relative.empty() ? "." : relative;
  }

  void offer(const std::string& action, std::vector<Edit> edits, bool preferred = false) {
    if (edits.empty()) return;
    fixes_.push_back({fmt::format("{} in {}{}", action, text_ ? "" : "a new ", projectFileName), path_, text_,
                      std::move(edits), preferred});
  }

  void chooseVersion() {
    const std::string version = advisedWord(diagnostic_, fmt::format("Add {}", versionFlag));
    if (version.empty()) return;
    const std::string option = std::string(versionFlag) + version;
    const auto old = std::ranges::find_if(
        unit_.options, [](const DriverOption& given) { return given.text.starts_with(versionFlag); });
    if (old == unit_.options.end() || !old->origin || old->origin->path != path_) {
      return offer("Set " + option, addOption(settings(), option), true);
    }
    // The settings are read from the disk, and the editor may hold a newer text.
    const size_t at = old->origin->spelling().find(old->text);
    if (old->origin->text->view() != settings() || at == std::string_view::npos) return;
    const size_t begin = old->origin->span.begin + at;
    offer("Set " + option, {{{begin, begin + old->text.size()}, option}}, true);
  }

  void findHeader() {
    if (!isAboutMissingHeader(diagnostic_)) return;
    const std::string_view written = diagnostic_.location.spelling();
    const std::string name(written.substr(1, written.size() - 2));
    std::vector<std::string> headers = project_.filesEndingIn(name, unit_.path);
    headers.resize(std::min(headers.size(), mostFoldersOffered));
    for (const std::string& header : headers) {
      if (!header.ends_with("/" + name)) continue;
      const std::string folder = spelled(header.substr(0, header.size() - name.size() - 1));
      offer(fmt::format("Add '{}' to the include folders", folder),
            addToList(settings(), "includeDirs", jsonString(folder)));
    }
    if (headers.empty()) {
      offer(fmt::format("Ignore the include of '{}'", name),
            addToList(settings(), "ignoreIncludes", jsonString(name)));
    }
  }

  /// The value is a guess for the user to correct.
  void define() {
    const std::string_view name = quotedName(diagnostic_.message);
    if (!isAboutUnknownName(diagnostic_) || name.empty() || builtins::find(name) != nullptr) return;
    if (isSlipOfLanguageWord(name)) return;
    const Location& at = diagnostic_.location;
    const Token next = Lexer(at.text->view(), at.span.end).next();
    const bool standsHere = at.spelling() == name;
    const bool isType =
        contains(diagnostic_.message, "type name") || (standsHere && next.kind == TokenKind::Identifier);
    if (isType) {
      offer(fmt::format("Define {} as float", name), addDefine(settings(), name, jsonString("float")));
    } else if (looksLikeMacro(name) && !(standsHere && next.is("("))) {
      offer(fmt::format("Define {} as 1", name), addDefine(settings(), name, "1"));
    }
  }

  /// Links all the siblings at once: a program that the settings describe is not searched for more.
  void linkSiblings(std::span<const Diagnostic> others) {
    if (siblingDefinition(diagnostic_) == nullptr) return;
    std::set<std::string> siblings;
    for (const Diagnostic& other : others) {
      if (const Location* definition = siblingDefinition(other)) siblings.insert(spelled(definition->path));
    }
    std::vector<std::string> files{jsonString(spelled(unit_.path))};
    for (const std::string& sibling : siblings) files.push_back(jsonString(sibling));
    const std::string entry = fmt::format(R"({{"files": [{}], "link": true}})", join(files, ", "));
    offer("Link with " + join(std::vector(siblings.begin(), siblings.end()), " and "),
          addToList(settings(), "programs", entry), true);
  }

  const Diagnostic& diagnostic_;
  const Unit& unit_;
  Project& project_;
  std::string path_;
  TextPtr text_;
  std::vector<Fix> fixes_;
};

}  // namespace

std::vector<Fix> settingsFixes(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                               Project& project) {
  const std::vector<ProgramPtr> programs = project.programsFor(diagnostic.location.path);
  if (programs.empty()) return {};
  const Unit& unit = programs.front()->unitFor(diagnostic.location.path);
  return isAbsolute(unit.path) ? SettingsFixer(diagnostic, unit, project).fixes(others) : std::vector<Fix>();
}

}  // namespace oclsp::assist
