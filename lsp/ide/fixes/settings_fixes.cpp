#include <algorithm>
#include <functional>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/os/files.hpp"
#include "base/strings.hpp"
#include "lsp/analysis/search/unit_queue.hpp"
#include "lsp/builtins/catalog.hpp"
#include "lsp/builtins/typos.hpp"
#include "lsp/diagnostics/messages.hpp"
#include "lsp/diagnostics/token_span.hpp"
#include "lsp/ide/fixes/fixes.hpp"
#include "lsp/ide/fixes/inferred_entries.hpp"
#include "lsp/ide/fixes/name_use.hpp"
#include "lsp/ide/fixes/settings_edit.hpp"
#include "lsp/ide/inferred_builds.hpp"
#include "lsp/ide/navigation/outside_definitions.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/settings/settings.hpp"

namespace oclsp::ide {
namespace {

constexpr size_t mostFoldersOffered = 8;
constexpr size_t mostFilesOffered = 3;
/// In a larger project a setting goes to the one file without a look at the others, since the loop waits.
constexpr size_t mostFilesRead = 50;
constexpr size_t mostFilesWalked = 2000;
constexpr std::string_view versionFlag = "-cl-std=";

/// The oclsp.json that applies to the unit, or else where one belongs: in the innermost root, or beside it.
Path settingsPathFor(const Unit& unit, Project& project) {
  for (const Path& file : project.configuration().filesFor(unit.source)) {
    if (file.fileName() == projectFileName) return file;
  }
  Path folder;
  for (const Path& root : project.roots()) {
    if (unit.source.file().isWithin(root) && root.str().size() > folder.str().size()) folder = root;
  }
  return (folder.empty() ? unit.source.file().parent() : folder) / projectFileName;
}

const Location* siblingDefinition(const Diagnostic& diagnostic) {
  const bool namesOne = diagnostic.code == "sibling-definition" && !diagnostic.notes.empty() &&
                        diagnostic.notes.front().location;
  return namesOne ? &*diagnostic.notes.front().location : nullptr;
}

/// Adds an entry for each inferred variant of the file, or one bare entry. `change` may add to each.
std::vector<Edit> addEntries(std::string_view settings, const SourceId& file, const Path& folder,
                             Project& project, const std::function<void(InferredBuild&)>& change) {
  const std::string newLine = lineEndingOf(settings) + "    ";
  std::vector<std::string> entries;
  for (const InferredBuildPtr& inferred : project.configuration().inferredFor(file)) {
    InferredBuild build = inferred ? *inferred : InferredBuild();
    change(build);
    entries.push_back(entryFor(build, {&file, 1}, folder, newLine));
  }
  return addToList(settings, "programs", join(entries, "," + newLine));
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
    if (!text_ && exists(path_)) return {};
    chooseVersion();
    findHeader();
    putFileBefore();
    define();
    linkSiblings(others);
    return std::move(fixes_);
  }

 private:
  std::string_view settings() const { return text_ ? text_->view() : ""; }

  std::string spelled(const Path& path) const {
    const std::string relative = path.relativeTo(path_.parent());
    return relative.empty() ? "." : relative;
  }

  void offer(const std::string& action, std::vector<Edit> edits, bool preferred = false) {
    if (edits.empty()) return;
    fixes_.push_back({fmt::format("{} in {}{}", action, text_ ? "" : "a new ", projectFileName), path_, text_,
                      std::move(edits), preferred});
  }

  /// The edits that put a setting into an entry, or for null into the top level.
  using Placement = std::function<std::vector<Edit>(const JsonValue*)>;
  /// Puts the same into a build, from which a new entry is written.
  using Change = std::function<void(InferredBuild&)>;

  /// A setting goes to all files only if it `affects` no other unit.
  void offerSetting(const std::string& action, const Change& change, const Placement& place,
                    const std::function<bool(const PreparedUnit&)>& affects, bool preferred = false) {
    if (!others_) listedAll_ = findOthers(others_.emplace());
    if (listedAll_ &&
        std::ranges::none_of(*others_, [&](const PreparedUnitPtr& other) { return affects(*other); }))
      return offer(action, place(nullptr), preferred);
    offer(fmt::format("{} for {}", action, unit_.source.name()), placeForUnit(change, place), preferred);
  }

  /// Null unless the unit's version is set in the file that is being edited.
  const DriverOption* versionOf(const Unit& unit) const {
    const auto found = std::ranges::find_if(
        unit.options, [](const DriverOption& given) { return given.text.starts_with(versionFlag); });
    return found != unit.options.end() && found->origin && found->origin->source == path_ ? &*found : nullptr;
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
    const auto sharesVersion = [&](const PreparedUnit& other) {
      const DriverOption* its = versionOf(other.unit);
      return its != nullptr && old != nullptr ? *its == *old : its == old;
    };
    offerSetting(
        "Set " + option, [&](InferredBuild& build) { build.set(DriverOption{option}); }, place, sharesVersion,
        true);
  }

  void offerFolder(const Path& folder) {
    const std::string item = jsonString(spelled(folder));
    const auto isHidden = [&](const Include& include) {
      const Path rival = folder / include.name;
      return !include.target.empty() && isRegularFile(rival) && rival.canonical() != include.target.file();
    };
    offerSetting(
        fmt::format("Add '{}' to the include folders", spelled(folder)),
        [&](InferredBuild& build) { build.includeDirs.push_back(folder); },
        [&](const JsonValue* entry) { return addToList(settings(), "includeDirs", item, entry); },
        [&](const PreparedUnit& other) { return std::ranges::any_of(other.includes, isHidden); });
  }

  void findHeader() {
    if (!isAboutMissingHeader(diagnostic_)) return;
    const std::string_view written = diagnostic_.location.spelling();
    const std::string name(written.substr(1, written.size() - 2));
    std::vector<Path> headers = project_.filesEndingIn(name, unit_.source);
    headers.resize(std::min(headers.size(), mostFoldersOffered));
    for (const Path& header : headers) {
      const std::string& path = header.str();
      if (path.ends_with("/" + name)) offerFolder(Path(path.substr(0, path.size() - name.size() - 1)));
    }
    if (headers.empty()) {
      offer(fmt::format("Ignore the include of '{}'", name),
            addToList(settings(), "ignoreIncludes", jsonString(name)));
    }
  }

  void putFileBefore() {
    const std::string name(quotedName(diagnostic_.message));
    if (!isAboutUnknownName(diagnostic_) || name.empty() || builtins::find(name) != nullptr) return;
    std::vector<Location> definitions = definitionsOutside(*project_.prepare(unit_), name, project_);
    // A macro of another program is that program's own business.
    std::erase_if(definitions, [&](const Location& at) {
      return definitions.size() > 1 && definesKernel(*project_.load(at.source).file);
    });
    definitions.resize(definitions.size() > mostFilesOffered ? 0 : definitions.size());
    for (const Location& definition : definitions) {
      const std::string item = jsonString(spelled(definition.source.file()));
      const auto place = [&](const JsonValue* entry) {
        return entry->member("source") != nullptr ? std::vector<Edit>()
                                                  : addToList(settings(), "prepend", item, entry);
      };
      const auto change = [&](InferredBuild& build) { build.leading.push_back({definition.source}); };
      const std::string which =
          diagnostic_.location.source == unit_.source ? "this file" : std::string(unit_.source.name());
      offer(fmt::format("Put {} before {}", definition.source.name(), which), placeForUnit(change, place));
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
    const NameUse use = useOf(name, *project_.prepare(unit_));
    if (use == NameUse::Other) return;
    if (use == NameUse::Type || contains(diagnostic_.message, "type name") ||
        (standsHere && next.kind == TokenKind::Identifier && !next.startsLine)) {
      offerDefine(name, "float", jsonString("float"));
    } else if (isInCapitals(name) && name != lowercase(name) && !(standsHere && next.is("("))) {
      offerDefine(name, "1", "1");
      if (use == NameUse::TypeOrValue) offerDefine(name, "float", jsonString("float"));
    }
  }

  /// A macro takes the place of every word of its spelling. So it goes to all files only if no other has it.
  void offerDefine(std::string_view name, std::string_view shown, const std::string& value) {
    const auto hasName = [name](const SourcePtr& file) { return findWord(file->code(), name) != npos; };
    offerSetting(
        fmt::format("Define {} as {}", name, shown),
        [&](InferredBuild& build) { build.macros.push_back({{std::string(name), std::string(shown)}}); },
        [&](const JsonValue* entry) { return addDefine(settings(), name, value, entry); },
        [&](const PreparedUnit& other) {
          return findWord(analysis::hostSettingsOf(other.unit), name) != npos ||
                 std::ranges::any_of(other.map.sources, hasName);
        });
  }

  bool givesDiagnostic(const Program& program) const {
    return program.unitFor(diagnostic_.location.source).source == unit_.source &&
           (diagnostic_.variants.empty() || std::ranges::count(diagnostic_.variants, program.variant) > 0);
  }

  /// Adds the units that the settings apply to and that do not give the diagnostic. False if there are too
  /// many.
  bool findOthers(std::vector<PreparedUnitPtr>& others) const {
    if (!project_.indexed()) return false;
    Configuration& configuration = project_.configuration();
    const Path folder = path_.parent();
    std::set<SourceId> files;
    for (SourceId& source : project_.openClFiles()) {
      if (source.file().isWithin(folder)) files.insert(std::move(source));
    }
    size_t listed = 0;
    const auto areFew = [&] { return listed <= mostFilesWalked && files.size() <= mostFilesRead; };
    // The index does not know the kernels with other extensions.
    walkFiles(folder, true, [&](const Path& path) {
      ++listed;
      if ((!configuration.programsOf(path).empty() || isKernelInCFile(path)) && !configuration.excludes(path))
        files.insert(path.canonical());
      return areFew();
    });
    if (!areFew()) return false;

    for (const ProgramPtr& program : programs_) {
      if (!givesDiagnostic(*program))
        others.push_back(project_.prepare(program->unitFor(diagnostic_.location.source)));
    }
    files.erase(unit_.source);
    const PreparedUnitPtr own = project_.prepare(unit_);
    for (const SourceId& source : files) {
      std::vector<ProgramPtr> programs = configuration.programsOf(source);
      if (programs.empty() && own->fileAt(source) == nullptr)
        programs.push_back(configuration.programAlone(source));
      for (const ProgramPtr& program : programs) others.push_back(project_.prepare(program->unitFor(source)));
    }
    return true;
  }

  /// Gives no edits if the unit is described together with other files, or elsewhere: a further entry would
  /// add a variant that still fails, or hide a recording.
  std::vector<Edit> placeForUnit(const Change& change, const Placement& place) const {
    const std::string file = spelled(unit_.source.file());
    const std::vector<ProgramPtr> described = project_.configuration().programsOf(unit_.source);
    if (described.empty()) return addEntries(settings(), unit_.source, path_.parent(), project_, change);
    const JsonTree document = parseJsonTree(settings());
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
      if (const Location* definition = siblingDefinition(other))
        siblings.insert(spelled(definition->source.file()));
    }
    std::vector<std::string> files{jsonString(spelled(unit_.source.file()))};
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
  Path path_;
  TextPtr text_;
  /// What `findOthers` gave, once a fix has needed it.
  std::optional<std::vector<PreparedUnitPtr>> others_;
  bool listedAll_ = false;
  std::vector<Fix> fixes_;
};

}  // namespace

std::optional<Fix> entryFix(const SourceId& source, Project& project) {
  const std::vector<ProgramPtr> programs = inferredAmong(project.programsFor(source));
  if (programs.empty()) return std::nullopt;
  const Unit& unit = programs.front()->units.front();
  const Path path = settingsPathFor(unit, project);
  const TextPtr text = project.textOf(path);
  std::vector<Edit> edits =
      addEntries(text ? text->view() : "", unit.source, path.parent(), project, [](InferredBuild&) {});
  if (edits.empty() || (!text && exists(path))) return std::nullopt;
  return Fix{fmt::format("Write the entry for {} in {}{}", unit.source.name(), text ? "" : "a new ",
                         projectFileName),
             path, text, std::move(edits)};
}

std::vector<Fix> settingsFixes(const Diagnostic& diagnostic, std::span<const Diagnostic> others,
                               Project& project) {
  const std::vector<ProgramPtr> programs = project.programsFor(diagnostic.location.source);
  if (programs.empty()) return {};
  const Unit& unit = programs.front()->unitFor(diagnostic.location.source);
  return unit.source.isFile() ? SettingsFixer(diagnostic, programs, unit, project).fixes(others)
                              : std::vector<Fix>();
}

}  // namespace oclsp::ide
