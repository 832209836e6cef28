#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/files.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/assist/fixes.hpp"
#include "lsp/assist/settings_edit.hpp"
#include "lsp/assist/typos.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/language/unit_queue.hpp"
#include "lsp/project/project.hpp"
#include "lsp/settings/settings.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

constexpr size_t mostFoldersOffered = 8;
/// In a larger project a define goes to the one file without a look at the others, since the loop waits.
constexpr size_t mostFilesRead = 50;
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

enum class NameUse { Unknown, Type, Qualifier };

/// What the name in the middle of five tokens must stand for.
NameUse useAmong(const std::array<Token, 5>& tokens) {
  const auto& [earlier, before, name, after, later] = tokens;
  const builtins::Builtin* next = builtins::find(after.spelling);
  if (after.is("void") || (next != nullptr && next->kind == builtins::Kind::Type)) return NameUse::Qualifier;
  const bool beginsDeclaration =
      isOneOf(before, {";", "{", "}", "typedef", "const", "volatile", "global", "local", "constant",
                       "private", "__global", "__local", "__constant", "__private"}) ||
      (before.is("(") && earlier.is("for"));
  const bool isPointer = after.is("*") && (beginsDeclaration || isOneOf(later, {")", "*"}));
  const bool isOperand =
      later.kind == TokenKind::Identifier || later.kind == TokenKind::Number || later.is("(");
  const bool isCast = isOperand && (earlier.kind != TokenKind::Identifier || earlier.is("return"));
  const bool isBracketed =
      before.is("(") && after.is(")") && (isCast || isOneOf(earlier, {"sizeof", "vec_step"}));
  return after.kind == TokenKind::Identifier || isPointer || isBracketed ? NameUse::Type : NameUse::Unknown;
}

/// Goes by all of its uses outside directives, since a compiler may take a type for a variable at any one.
NameUse useOf(std::string_view name, std::string_view code) {
  std::array<Token, 5> window;
  Lexer lexer(code);
  for (Token token = lexer.next(); token.kind != TokenKind::End || window[3].kind != TokenKind::End;) {
    if (opensDirective(token)) {
      readDirective(lexer, token);
      continue;
    }
    std::shift_left(window.begin(), window.end(), 1);
    window.back() = std::exchange(token, lexer.next());
    const NameUse use = window[2].is(name) ? useAmong(window) : NameUse::Unknown;
    if (use != NameUse::Unknown) return use;
  }
  return NameUse::Unknown;
}

const Location* siblingDefinition(const Diagnostic& diagnostic) {
  const bool namesOne = diagnostic.code == "sibling-definition" && !diagnostic.notes.empty() &&
                        diagnostic.notes.front().location;
  return namesOne ? &*diagnostic.notes.front().location : nullptr;
}

class SettingsFixer {
 public:
  SettingsFixer(const Diagnostic& diagnostic, const std::vector<ProgramPtr>& programs, const Unit& unit,
                Project& project)
      : diagnostic_(diagnostic),
        programs_(programs),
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
    const SourcePtr file = project_.load(at.path, unit_.replacements).file;
    const NameUse use = file ? useOf(name, file->code()) : NameUse::Unknown;
    if (use == NameUse::Qualifier) return;
    if (use == NameUse::Type || contains(diagnostic_.message, "type name") ||
        (standsHere && next.kind == TokenKind::Identifier && !next.startsLine)) {
      offerDefine(name, "float", jsonString("float"));
    } else if (looksLikeMacro(name) && !(standsHere && next.is("("))) {
      offerDefine(name, "1", "1");
    }
  }

  /// A macro takes the place of every word of its spelling. So it goes to all files only if no other has it.
  void offerDefine(std::string_view name, std::string_view shown, const std::string& value) {
    const std::string action = fmt::format("Define {} as {}", name, shown);
    if (!mayMatterElsewhere(name)) return offer(action, addDefine(settings(), name, value));
    offer(fmt::format("{} for {}", action, fileNameOf(unit_.path)), defineForUnit(name, value));
  }

  bool givesDiagnostic(const Program& program) const {
    return program.unitFor(diagnostic_.location.path).path == unit_.path &&
           (diagnostic_.variants.empty() || std::ranges::count(diagnostic_.variants, program.variant) > 0);
  }

  bool mayMatterElsewhere(std::string_view name) const {
    if (!std::ranges::all_of(programs_,
                             [this](const ProgramPtr& program) { return givesDiagnostic(*program); }))
      return true;
    std::vector<std::string> files = project_.openClFiles();
    std::erase_if(files, [this](const std::string& path) { return !isWithin(path, parentOf(path_)); });
    if (!project_.indexed() || files.size() > mostFilesRead) return true;
    const auto hasName = [name](const SourcePtr& file) { return findWord(file->code(), name) != npos; };
    const AssemblyPtr own = project_.assemble(unit_);
    return std::ranges::any_of(files, [&](const std::string& path) {
      std::vector<ProgramPtr> programs = project_.configuration().programsOf(path);
      if (programs.empty() && own->fileAt(path) == nullptr)
        programs.push_back(project_.configuration().programAlone(path));
      return path != unit_.path && std::ranges::any_of(programs, [&](const ProgramPtr& program) {
               const Unit& other = program->unitFor(path);
               return findWord(language::hostSettingsOf(other), name) != npos ||
                      std::ranges::any_of(project_.assemble(other)->map.sources, hasName);
             });
    });
  }

  /// Gives no edits if the unit is described together with other files, or elsewhere: a further entry would
  /// add a variant that still fails, or hide a recording.
  std::vector<Edit> defineForUnit(std::string_view name, const std::string& value) const {
    const std::string file = spelled(unit_.path);
    const std::vector<ProgramPtr> described = project_.configuration().programsOf(unit_.path);
    if (described.empty()) {
      return addToList(settings(), "programs",
                       fmt::format(R"({{"files": [{}], "defines": {{{}: {}}}}})", jsonString(file),
                                   jsonString(name), value));
    }
    const JsonDocument document = parseJsonTree(settings());
    const JsonValue* entries = document.root.member("programs");
    if (entries == nullptr) return {};
    std::vector<Edit> edits;
    size_t matched = 0;
    for (const JsonValue& entry : entries->items) {
      const JsonValue* files = entry.member("files");
      if (files == nullptr || (files->items.size() == 1 ? files->items.front() : *files).text != file)
        continue;
      if (matched < described.size() && givesDiagnostic(*described[matched]))
        std::ranges::move(addDefine(settings(), name, value, &entry), std::back_inserter(edits));
      ++matched;
    }
    return matched == described.size() ? edits : std::vector<Edit>();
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
  /// Those through which the diagnostic's file is checked, and the unit of the first.
  const std::vector<ProgramPtr>& programs_;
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
  return isAbsolute(unit.path) ? SettingsFixer(diagnostic, programs, unit, project).fixes(others)
                               : std::vector<Fix>();
}

}  // namespace oclsp::assist
