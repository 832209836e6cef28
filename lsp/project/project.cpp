#include "lsp/project/project.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <tuple>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/paths.hpp"
#include "lsp/project/borrowing.hpp"
#include "lsp/project/file_role.hpp"
#include "lsp/project/mentions.hpp"
#include "lsp/project/workspace_index.hpp"
#include "lsp/source/include_search.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp {
namespace {

/// How many possible users of a header are assembled before it counts as unused.
constexpr size_t usersTried = 24;
/// How many users of a header or a fragment are built at most.
constexpr size_t usersBuilt = 16;

enum class Users { One, All };
/// How a user has to reach a file: whatever `#if` may do, or only by an `#include` that it may skip.
enum class Reach { Sure, Conditional };

/// The macros of a device that has the newest language, and every feature that the unit's directives ask for.
MacroValues mostCapableDevice(const Assembly& unit) {
  MacroValues macros{
      {"__OPENCL_VERSION__", "300"}, {"__OPENCL_C_VERSION__", "300"}, {"__IMAGE_SUPPORT__", "1"},
      {"__ENDIAN_LITTLE__", "1"},    {"CL_VERSION_1_0", "100"},       {"CL_VERSION_1_1", "110"},
      {"CL_VERSION_1_2", "120"},     {"CL_VERSION_2_0", "200"},       {"CL_VERSION_3_0", "300"}};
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

struct Project::State final : SourceProvider {
  explicit State(EventLoop& loop)
      : configuration([this](const std::string& path) { return missingForcedIncludes(path); }),
        index(loop, store, [this](const FolderIndex& scanned) {
          configuration.noteFound(scanned.settingsAndLinks());
          configuration.filesChanged();
        }) {}

  Loaded load(const std::string& path, const Replacements& replacements) override {
    return store.load(path, replacements);
  }

  std::vector<std::string> rootsOf(const std::string& path) override { return index.rootsOf(path); }

  Matches findInWorkspace(const std::string& name, const std::string& path) override {
    return {index.find(name, path), index.ready()};
  }

  bool isOpen(const std::string& path) const { return store.buffers().contains(path); }

  bool isKernelFile(const std::string& path) {
    if (!isOpen(path)) return hasOpenClExtension(path);
    const SourcePtr file = store.load(path, {}).file;
    return file ? oclsp::standsAlone(*file, store.buffers().at(path).languageId) : hasOpenClExtension(path);
  }

  bool hasKernel(const std::string& path) {
    const SourcePtr file = store.load(path, {}).file;
    return file && definesKernel(*file);
  }

  /// The programs that the settings give. A wildcard alone does not make one of a file with no kernel.
  std::vector<ProgramPtr> describedPrograms(const std::string& path, Users users) {
    std::vector<ProgramPtr> programs;
    if (!configuration.onlySweepsUp(path) || hasKernel(path)) programs = configuration.programsOf(path);

    const auto isInUse = [&](const ProgramPtr& program) {
      return std::ranges::any_of(program->units, [&](const Unit& unit) { return isOpen(unit.path); });
    };
    std::vector<ProgramPtr> joining;
    std::vector<ProgramPtr> further;
    for (std::vector<ProgramPtr>& group : configuration.groupsJoining(path)) {
      std::ranges::stable_partition(group, isInUse);
      joining.push_back(group.front());
      if (users == Users::All) further.insert(further.end(), group.begin() + 1, group.end());
    }
    std::ranges::stable_partition(joining, isInUse);
    std::ranges::move(further, std::back_inserter(joining));
    joining.resize(std::min(joining.size(), usersBuilt));
    std::ranges::move(joining, std::back_inserter(programs));
    return programs;
  }

  /// For a file that no other program uses.
  std::vector<ProgramPtr> programsAlone(const std::string& path) {
    std::vector<ProgramPtr> programs = configuration.programsOf(path);
    if (programs.empty() && isKernelFile(path)) programs.push_back(configuration.programAlone(path));
    return programs;
  }

  /// All files that may lead to `path`: whole programs before headers, then open ones, then the nearest.
  std::vector<std::string> possibleUsers(const std::string& path) {
    std::vector<std::string> queue{path};
    std::set<std::string> seen{path};
    std::vector<std::tuple<bool, bool, bool, size_t>> ranks;
    for (size_t next = 0; next < queue.size(); ++next) {
      const std::vector<std::string> users = index.mentioning(fileNameOf(queue[next]));
      const std::string& file = queue[next];
      if (next > 0)
        ranks.emplace_back(!users.empty() || !hasKernelExtension(file), !isOpen(file),
                           !isWithin(parentOf(path), parentOf(file)), next);
      for (const std::string& user : users) {
        if (seen.insert(user).second) queue.push_back(user);
      }
    }
    std::ranges::sort(ranks);
    std::vector<std::string> users;
    users.reserve(ranks.size());
    for (const auto& rank : ranks) users.push_back(std::move(queue[std::get<3>(rank)]));
    return users;
  }

  /// No device is chosen yet. A file that can be built by itself is left to a unit only if both a plain
  /// device and a capable one would read it there. For any other, one of them is enough.
  bool covers(const Unit& unit, const std::string& path) {
    const AssemblyPtr plain = oclsp::assemble(unit, *this, {});
    if (plain->fileAt(path) == nullptr) return plain->reads(path);
    const bool needsBoth = hasKernel(path) && isKernelFile(path);
    if (plain->reads(path) != needsBoth) return plain->reads(path);
    const MacroValues macros = mostCapableDevice(*plain);
    return oclsp::assemble(unit, *this, {.deviceMacros = &macros})->reads(path);
  }

  /// Whether the unit includes `path`, if only in a branch that it may skip, and the file could not do
  /// without it.
  bool mayCover(const Unit& unit, const std::string& path) {
    const AssemblyPtr includer = oclsp::assemble(unit, *this, {});
    const SourceFile* file = includer->fileAt(path);
    if (file == nullptr) return false;
    if (!isKernelFile(path)) return speaksOpenCl(*file);
    return borrowsFrom(*oclsp::assemble(configuration.programAlone(path)->units.front(), *this, {}),
                       *includer);
  }

  /// Those of the first candidates that really read `path`. One that the settings describe goes before one
  /// whose options are a guess.
  std::vector<ProgramPtr> programsReading(const std::string& path, const std::vector<std::string>& candidates,
                                          Users users, Reach reach = Reach::Sure) {
    std::vector<ProgramPtr> programs = firstReading(path, candidates, users, reach, true);
    return programs.empty() ? firstReading(path, candidates, users, reach, false) : programs;
  }

  std::vector<ProgramPtr> firstReading(const std::string& path, const std::vector<std::string>& candidates,
                                       Users users, Reach reach, bool described) {
    std::vector<ProgramPtr> reading;
    size_t tried = 0;
    for (const std::string& user : candidates) {
      if (user == path || configuration.excludes(user)) continue;
      std::vector<ProgramPtr> programs = describedPrograms(user, users);
      if (programs.empty() == described) continue;
      if (programs.empty()) programs = programsAlone(user);
      if (programs.empty()) continue;
      if (++tried > usersTried) break;
      // A further candidate may itself be only a part of an earlier one.
      if (!described && isCoveredBy(reading, user, reach)) continue;
      std::ranges::copy_if(programs, std::back_inserter(reading), [&](const ProgramPtr& program) {
        return isCoveredBy({&program, 1}, path, reach);
      });
      if (reading.size() >= (users == Users::All ? usersBuilt : 1)) break;
    }
    return reading;
  }

  bool isCoveredBy(std::span<const ProgramPtr> programs, const std::string& path, Reach reach) {
    return std::ranges::any_of(programs, [&](const ProgramPtr& program) {
      return std::ranges::any_of(program->units, [&](const Unit& unit) {
        return reach == Reach::Sure ? covers(unit, path) : mayCover(unit, path);
      });
    });
  }

  /// Users that no mention gives away: through -include, a name that macros or options put together, or a
  /// header outside the workspace.
  std::vector<std::string> unseenUsers(const std::string& path) {
    std::vector<std::string> users;
    for (const auto& [open, buffer] : store.buffers()) users.push_back(open);
    std::ranges::move(index.mentioning(computedMention), std::back_inserter(users));
    if (!configuration.filesFor(path).empty())
      std::ranges::move(index.openClFiles(), std::back_inserter(users));
    return users;
  }

  std::vector<ProgramPtr> programsFor(const std::string& path, Users users) {
    if (configuration.excludes(path) || isSettingsFile(path)) return {};
    std::vector<ProgramPtr> programs = describedPrograms(path, users);
    if (programs.empty()) programs = programsReading(path, possibleUsers(path), users);
    if (!programs.empty()) return programs;

    const SourcePtr file = store.load(path, {}).file;
    const std::string extension = extensionOf(path);
    const bool isHostSource = extension == ".cpp" || extension == ".cc" || extension == ".cxx";
    if (file && !definesKernel(*file) && !isHostSource)
      programs = programsReading(path, unseenUsers(path), users);
    if (programs.empty()) programs = programsReading(path, possibleUsers(path), users, Reach::Conditional);
    if (programs.empty()) programs = configuration.programsOf(path);
    if (programs.empty() &&
        (file ? oclsp::standsAlone(*file, isOpen(path) ? store.buffers().at(path).languageId : "")
              : hasOpenClExtension(path))) {
      programs.push_back(configuration.programAlone(path));
    }
    return programs;
  }

  /// Says nothing until the workspace, where the files may be, has been indexed.
  std::map<std::string, std::string> missingForcedIncludes(const std::string& path) {
    std::map<std::string, std::string> missing;
    if (!index.ready() || (index.roots().empty() && !isOpen(path)) || !store.load(path, {}).file)
      return missing;
    for (const ProgramPtr& program : programsFor(path, Users::One)) {
      const Unit& unit = program->unitFor(path);
      IncludeSearch search(unit, *this);
      for (const std::string& name : unit.forcedIncludes) {
        const IncludeSearch::Found& found = search.find(name, false, unit.path);
        if (found.file || search.ignores(name)) continue;
        missing[name] =
            found.problem.empty() ? "no such file in the include folders or the workspace" : found.problem;
      }
    }
    return missing;
  }

  Configuration configuration;
  SourceStore store;
  WorkspaceIndex index;
};

Project::Project(EventLoop& loop) : state_(std::make_unique<State>(loop)) {}

Project::~Project() = default;

Configuration& Project::configuration() {
  return state_->configuration;
}

void Project::setRoots(std::vector<std::string> folders) {
  state_->index.setRoots(std::move(folders));
}

const std::vector<std::string>& Project::roots() const {
  return state_->index.roots();
}

bool Project::indexed() const {
  return state_->index.ready();
}

void Project::whenIndexed(std::function<void()> done) {
  state_->index.whenReady(std::move(done));
}

std::vector<std::string> Project::indexWarnings() const {
  std::vector<std::string> warnings;
  for (const std::string& folder : state_->index.overfullFolders()) {
    warnings.push_back(
        fmt::format("'{}' holds more than the limit of {} files, and the rest are not indexed. Headers among "
                    "them, and the "
                    "kernels that use a header, may not be found. Work in a smaller folder, or set "
                    "\"includeDirs\" in oclsp.json",
                    folder, limits::workspaceFiles));
  }
  return warnings;
}

void Project::setBuffer(const std::string& path, TextPtr text, const std::string& languageId) {
  state_->store.setBuffer(path, std::move(text), languageId);
  state_->index.bufferChanged(path);
}

void Project::closeBuffer(const std::string& path) {
  state_->store.closeBuffer(path);
  diskChanged(path);
}

std::vector<std::string> Project::openBuffers() const {
  std::vector<std::string> paths;
  for (const auto& [path, buffer] : state_->store.buffers()) paths.push_back(path);
  return paths;
}

void Project::diskChanged(const std::string& path) {
  state_->store.forget(path);
  if (isAbsolute(path) && (isSettingsFile(path) || hasOpenClExtension(path)))
    state_->configuration.noteFound({path});
  if (state_->index.diskChanged(path)) state_->configuration.filesChanged();
}

void Project::rescan() {
  state_->index.rescan();
}

bool Project::lacksInclude(const Assembly& unit) {
  const IncludeSearch search(unit.unit, *state_);
  return std::ranges::any_of(unit.includes, [&](const Include& include) {
    return include.live && include.target.empty() && !search.ignores(include.name);
  });
}

TextPtr Project::textOf(const std::string& path) {
  const auto buffer = state_->store.buffers().find(path);
  if (buffer != state_->store.buffers().end()) return buffer->second.text;
  const SourcePtr file = load(path).file;
  return file ? file->text() : nullptr;
}

SourceProvider::Loaded Project::load(const std::string& path, const Replacements& replacements) {
  return state_->store.load(path, replacements);
}

std::vector<ProgramPtr> Project::programsFor(const std::string& path) {
  return state_->programsFor(path, Users::One);
}

std::vector<ProgramPtr> Project::allProgramsFor(const std::string& path) {
  return state_->programsFor(path, Users::All);
}

bool Project::standsAlone(const std::string& path) {
  return state_->isKernelFile(path);
}

std::vector<std::string> Project::openClFiles() {
  std::vector<std::string> files = state_->index.openClFiles();
  std::erase_if(files, [&](const std::string& path) { return state_->configuration.excludes(path); });
  return files;
}

std::vector<std::string> Project::possibleUsersOf(const std::string& path) {
  std::vector<std::string> users = state_->possibleUsers(path);
  std::erase_if(users, [&](const std::string& user) {
    return !state_->isKernelFile(user) || state_->configuration.excludes(user);
  });
  return users;
}

std::vector<std::string> Project::filesEndingIn(const std::string& name, const std::string& from) {
  return state_->index.find(name, from);
}

AssemblyPtr Project::assemble(const Unit& unit, const AssemblyOptions& options) {
  return oclsp::assemble(unit, *state_, options);
}

}  // namespace oclsp
