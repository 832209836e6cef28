#include <algorithm>
#include <array>
#include <functional>
#include <iterator>
#include <optional>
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
#include "lsp/project/file_role.hpp"
#include "lsp/project/project.hpp"
#include "lsp/settings/settings.hpp"
#include "lsp/source/host_syntax.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

constexpr size_t mostFoldersOffered = 8;
/// In a larger project a setting goes to the one file without a look at the others, since the loop waits.
constexpr size_t mostFilesRead = 50;
constexpr size_t mostFilesWalked = 2000;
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

/// From the weakest evidence to the strongest. `Other` is a qualifier, or the name of a field or a variable,
/// which no define can be guessed for.
enum class NameUse { TypeOrValue, Value, Type, Other };

bool isBuiltinType(const Token& token) {
  const builtins::Builtin* builtin = builtins::find(token.spelling);
  return token.is("void") || (builtin != nullptr && builtin->kind == builtins::Kind::Type);
}

bool isDeclaredOrSelected(const std::array<Token, 5>& tokens) {
  const auto& [earlier, before, name, after, later] = tokens;
  const bool followsOwnType = before.kind == TokenKind::Identifier &&
                              builtins::find(before.spelling) == nullptr &&
                              !isOneOf(before, {"return", "else", "sizeof"});
  return isOneOf(before, {".", "->", "struct", "union", "enum"}) || isBuiltinType(before) ||
         (before.is("*") && isBuiltinType(earlier)) || (before.is(",") && after.is(";")) ||
         (followsOwnType && isOneOf(after, {";", "=", "["}));
}

/// What the name in the middle of five tokens stands for. `End` marks both ends of a macro's body.
NameUse useAmong(const std::array<Token, 5>& tokens, bool inMacroCall) {
  const auto& [earlier, before, name, after, later] = tokens;
  if (isBuiltinType(after) || isDeclaredOrSelected(tokens)) return NameUse::Other;
  const bool beginsDeclaration =
      isOneOf(before, {";", "{", "}", "typedef", "const", "volatile", "global", "local", "constant",
                       "private", "__global", "__local", "__constant", "__private"}) ||
      (before.is("(") && earlier.is("for"));
  const bool isPointer = after.is("*") && (beginsDeclaration || isOneOf(later, {")", "*"}));
  const bool isOperand = later.kind == TokenKind::Identifier || later.kind == TokenKind::Number ||
                         isOneOf(later, {"(", "~", "!"});
  const bool isBracketed = before.is("(") && after.is(")");
  const bool mayBeCast = isBracketed && (earlier.kind != TokenKind::Identifier || earlier.is("return"));
  if (after.kind == TokenKind::Identifier || isPointer || (mayBeCast && isOperand) ||
      (isBracketed && isOneOf(earlier, {"sizeof", "vec_step"})))
    return NameUse::Type;
  const bool mayBeType =
      (mayBeCast && (later.kind == TokenKind::End || isOneOf(later, {"-", "+", "*", "&", "++", "--"}))) ||
      (inMacroCall && isOneOf(before, {"(", ","}) && isOneOf(after, {")", ","})) ||
      (before.kind == TokenKind::End && (after.kind == TokenKind::End || after.is("*")));
  return mayBeType ? NameUse::TypeOrValue : NameUse::Value;
}

/// `macros` are the names of those that the unit defines.
NameUse useIn(const std::vector<Token>& tokens, std::string_view name,
              const std::set<std::string_view>& macros) {
  // An index before the first token wraps around.
  const auto at = [&](size_t index) { return index < tokens.size() ? tokens[index] : Token(); };
  NameUse use = NameUse::TypeOrValue;
  std::vector<std::string_view> callees;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (tokens[index].is("(")) callees.push_back(at(index - 1).spelling);
    if (tokens[index].is(")") && !callees.empty()) callees.pop_back();
    if (!tokens[index].is(name)) continue;
    use = std::max(use, useAmong({at(index - 2), at(index - 1), at(index), at(index + 1), at(index + 2)},
                                 !callees.empty() && macros.contains(callees.back())));
  }
  return use;
}

/// The body of a `#define`. Empty for another directive, and if `name` is one of the parameters.
std::vector<Token> macroBodyFor(std::string_view name, const std::vector<Token>& words) {
  if (words.size() < 3 || !words[0].is("define")) return {};
  auto body = words.begin() + 2;
  if (body->is("(") && !body->followsSpace) {
    body =
        std::find_if(body, words.end(), [name](const Token& word) { return word.is(")") || word.is(name); });
    if (body == words.end() || body->is(name)) return {};
    ++body;
  }
  return {body, words.end()};
}

/// Goes by all uses in the unit, since a compiler may take a type for a variable at any one.
NameUse useOf(std::string_view name, const Assembly& unit) {
  std::set<std::string_view> macros;
  for (const SourcePtr& file : unit.map.sources) {
    for (const Directive& directive : file->outline().directives) {
      if (directive.kind == DirectiveKind::Define)
        macros.insert(Lexer(file->code(directive.operand)).next().spelling);
    }
  }
  NameUse use = NameUse::TypeOrValue;
  for (const SourcePtr& file : unit.map.sources) {
    if (findWord(file->code(), name) == npos) continue;
    std::vector<Token> code;
    Lexer lexer(file->code());
    for (Token token = lexer.next(); token.kind != TokenKind::End;) {
      if (opensDirective(token)) {
        use = std::max(use, useIn(macroBodyFor(name, readDirective(lexer, token)), name, macros));
      } else {
        code.push_back(std::exchange(token, lexer.next()));
      }
    }
    use = std::max(use, useIn(code, name, macros));
  }
  return use;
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

  /// The edits that put a setting into an entry, or for null into the top level.
  using Placement = std::function<std::vector<Edit>(const JsonValue*)>;

  /// A setting goes to all files only if it `affects` no other unit. `member` spells it for a new entry.
  void offerSetting(const std::string& action, const std::string& member, const Placement& place,
                    const std::function<bool(const Assembly&)>& affects, bool preferred = false) {
    if (!others_) listedAll_ = findOthers(others_.emplace());
    if (listedAll_ &&
        std::ranges::none_of(*others_, [&](const AssemblyPtr& other) { return affects(*other); }))
      return offer(action, place(nullptr), preferred);
    offer(fmt::format("{} for {}", action, fileNameOf(unit_.path)), placeForUnit(member, place), preferred);
  }

  /// Null unless the unit's version is set in the file that is being edited.
  const DriverOption* versionOf(const Unit& unit) const {
    const auto found = std::ranges::find_if(
        unit.options, [](const DriverOption& given) { return given.text.starts_with(versionFlag); });
    return found != unit.options.end() && found->origin && found->origin->path == path_ ? &*found : nullptr;
  }

  void chooseVersion() {
    const std::string version = advisedWord(diagnostic_, fmt::format("Add {}", versionFlag));
    if (version.empty()) return;
    const std::string option = std::string(versionFlag) + version;
    const DriverOption* old = versionOf(unit_);
    const auto place = [&](const JsonValue* entry) -> std::vector<Edit> {
      if (old == nullptr || !old->origin || (entry != nullptr && !entry->span.covers(old->origin->span)))
        return addOption(settings(), option, entry);
      // The settings are read from the disk, and the editor may hold a newer text.
      const size_t at = old->origin->spelling().find(old->text);
      if (old->origin->text->view() != settings() || at == std::string_view::npos) return {};
      const size_t begin = old->origin->span.begin + at;
      return {{{begin, begin + old->text.size()}, option}};
    };
    const auto sharesVersion = [&](const Assembly& other) {
      const DriverOption* its = versionOf(other.unit);
      return its != nullptr && old != nullptr ? *its == *old : its == old;
    };
    offerSetting("Set " + option, R"("options": )" + jsonString(option), place, sharesVersion, true);
  }

  void offerFolder(const std::string& folder) {
    const std::string item = jsonString(spelled(folder));
    const auto isHidden = [&](const Include& include) {
      const std::string rival = joinPath(folder, include.name);
      return !include.target.empty() && stampOf(rival).kind == FileKind::Regular &&
             canonicalPath(rival) != include.target;
    };
    offerSetting(
        fmt::format("Add '{}' to the include folders", spelled(folder)),
        fmt::format(R"("includeDirs": [{}])", item),
        [&](const JsonValue* entry) { return addToList(settings(), "includeDirs", item, entry); },
        [&](const Assembly& other) { return std::ranges::any_of(other.includes, isHidden); });
  }

  void findHeader() {
    if (!isAboutMissingHeader(diagnostic_)) return;
    const std::string_view written = diagnostic_.location.spelling();
    const std::string name(written.substr(1, written.size() - 2));
    std::vector<std::string> headers = project_.filesEndingIn(name, unit_.path);
    headers.resize(std::min(headers.size(), mostFoldersOffered));
    for (const std::string& header : headers) {
      if (header.ends_with("/" + name)) offerFolder(header.substr(0, header.size() - name.size() - 1));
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
    const NameUse use = useOf(name, *project_.assemble(unit_));
    if (use == NameUse::Other) return;
    if (use == NameUse::Type || contains(diagnostic_.message, "type name") ||
        (standsHere && next.kind == TokenKind::Identifier && !next.startsLine)) {
      offerDefine(name, "float", jsonString("float"));
    } else if (looksLikeMacro(name) && !(standsHere && next.is("("))) {
      offerDefine(name, "1", "1");
      if (use == NameUse::TypeOrValue) offerDefine(name, "float", jsonString("float"));
    }
  }

  /// A macro takes the place of every word of its spelling. So it goes to all files only if no other has it.
  void offerDefine(std::string_view name, std::string_view shown, const std::string& value) {
    const auto hasName = [name](const SourcePtr& file) { return findWord(file->code(), name) != npos; };
    offerSetting(
        fmt::format("Define {} as {}", name, shown),
        fmt::format(R"("defines": {{{}: {}}})", jsonString(name), value),
        [&](const JsonValue* entry) { return addDefine(settings(), name, value, entry); },
        [&](const Assembly& other) {
          return findWord(language::hostSettingsOf(other.unit), name) != npos ||
                 std::ranges::any_of(other.map.sources, hasName);
        });
  }

  bool givesDiagnostic(const Program& program) const {
    return program.unitFor(diagnostic_.location.path).path == unit_.path &&
           (diagnostic_.variants.empty() || std::ranges::count(diagnostic_.variants, program.variant) > 0);
  }

  /// Adds the units that the settings apply to and that do not give the diagnostic. False if there are too
  /// many.
  bool findOthers(std::vector<AssemblyPtr>& others) const {
    if (!project_.indexed()) return false;
    Configuration& configuration = project_.configuration();
    const std::string folder(parentOf(path_));
    std::set<std::string> files;
    for (std::string& path : project_.openClFiles()) {
      if (isWithin(path, folder)) files.insert(std::move(path));
    }
    size_t listed = 0;
    const auto areFew = [&] { return listed <= mostFilesWalked && files.size() <= mostFilesRead; };
    // The index does not know the kernels with other extensions.
    walkFiles(folder, true, [&](const std::string& path) {
      ++listed;
      if ((!configuration.programsOf(path).empty() || isKernelInCFile(path)) && !configuration.excludes(path))
        files.insert(canonicalPath(path));
      return areFew();
    });
    if (!areFew()) return false;

    for (const ProgramPtr& program : programs_) {
      if (!givesDiagnostic(*program))
        others.push_back(project_.assemble(program->unitFor(diagnostic_.location.path)));
    }
    files.erase(unit_.path);
    const AssemblyPtr own = project_.assemble(unit_);
    for (const std::string& path : files) {
      std::vector<ProgramPtr> programs = configuration.programsOf(path);
      if (programs.empty() && own->fileAt(path) == nullptr)
        programs.push_back(configuration.programAlone(path));
      for (const ProgramPtr& program : programs) others.push_back(project_.assemble(program->unitFor(path)));
    }
    return true;
  }

  /// Gives no edits if the unit is described together with other files, or elsewhere: a further entry would
  /// add a variant that still fails, or hide a recording.
  std::vector<Edit> placeForUnit(const std::string& member, const Placement& place) const {
    const std::string file = spelled(unit_.path);
    const std::vector<ProgramPtr> described = project_.configuration().programsOf(unit_.path);
    if (described.empty()) {
      return addToList(settings(), "programs",
                       fmt::format(R"({{"files": [{}], {}}})", jsonString(file), member));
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
        std::ranges::move(place(&entry), std::back_inserter(edits));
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
  /// What `findOthers` gave, once a fix has needed it.
  std::optional<std::vector<AssemblyPtr>> others_;
  bool listedAll_ = false;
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
