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
#include "lsp/project/unit_files.hpp"
#include "lsp/project/workspace_index.hpp"
#include "lsp/source/include_search.hpp"

namespace oclsp {
namespace {

/// How many possible users of a header are assembled before it counts as unused.
constexpr size_t usersTried = 24;
/// How many users of a header or a fragment are built at most.
constexpr size_t usersBuilt = 16;

enum class Users { One, All };
/// How a user has to reach a file: whatever `#if` may do, or only by an `#include` that it may skip.
enum class Reach { Sure, Conditional };

}  // namespace

struct Project::State final : SourceProvider {
  explicit State(EventLoop& loop)
      : configuration([this](const std::string& path) { return missingForcedIncludes(path); }),
        index(loop, store, {std::bind_front(&State::scanned, this), std::bind_front(&State::changed, this)}) {
  }

  void scanned(const FolderIndex& folder) {
    configuration.noteFound(folder.settingsAndLinks());
    configuration.filesChanged();
    unitFiles.forgetAll();
  }

  void changed(const std::string& path, bool onlyText) {
    store.forget(path);
    if (isAbsolute(path) && (isSettingsFile(path) || hasOpenClExtension(path)))
      configuration.noteFound({path});
    if (!onlyText || !isOpen(path)) unitFiles.forget(path);
    if (!onlyText) configuration.fileCameOrWent(path);
  }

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

  /// The files that may lead to `path`, about `count` at most: whole programs before headers, then open ones,
  /// then the nearest.
  std::vector<std::string> possibleUsers(const std::string& path, size_t count = limits::headerUsers) {
    std::vector<std::string> queue{path};
    std::set<std::string> seen{path};
    // Many files may have one name, and the users of a name are the same each time.
    std::map<std::string, bool> isMentioned;
    std::vector<std::tuple<bool, bool, bool, size_t>> ranks;
    for (size_t next = 0; next < queue.size(); ++next) {
      const auto [name, isNew] = isMentioned.try_emplace(std::string(fileNameOf(queue[next])));
      std::vector<std::string> users;
      if (isNew) users = index.mentioning(name->first, {parentOf(path), queue.size() < count ? count : 1});
      name->second = name->second || !users.empty();
      const std::string& file = queue[next];
      if (next > 0)
        ranks.emplace_back(name->second || !hasKernelExtension(file), !isOpen(file),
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
    using Use = UnitFiles::Use;
    const Use plain = unitFiles.useOf(path, unit);
    if (plain == Use::None) return false;
    const bool needsBoth = hasKernel(path) && isKernelFile(path);
    if ((plain == Use::Read) != needsBoth) return plain == Use::Read;
    return unitFiles.useOf(path, unit, UnitFiles::Device::Capable) == Use::Read;
  }

  /// Whether the unit includes `path`, if only in a branch that it may skip, and a kernel file could not do
  /// without it.
  bool mayCover(const Unit& unit, const std::string& path) {
    if (unitFiles.useOf(path, unit) == UnitFiles::Use::None) return false;
    if (!isKernelFile(path)) return true;
    const AssemblyPtr includer = oclsp::assemble(unit, *this, {});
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
    const WorkspaceIndex::Near near{parentOf(path), limits::headerUsers};
    std::ranges::move(index.mentioning(computedMention, near), std::back_inserter(users));
    if (configuration.filesFor(path).empty()) return users;
    // Those that no entry describes all have the same options, so a few stand for the rest.
    size_t undescribed = 0;
    for (std::string& file : index.openClFiles(near)) {
      if (!configuration.programsOf(file).empty() || ++undescribed <= 4 * usersTried)
        users.push_back(std::move(file));
    }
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
    if (programs.empty() && file && (isKernelFile(path) || speaksOpenCl(*file)))
      programs = programsReading(path, possibleUsers(path), users, Reach::Conditional);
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
  UnitFiles unitFiles{*this, store};
  WorkspaceIndex index;
};

Project::Project(EventLoop& loop) : state_(std::make_unique<State>(loop)) {}

Project::~Project() = default;

Configuration& Project::configuration() {
  return state_->configuration;
}

void Project::setRoots(std::vector<std::string> folders) {
  state_->unitFiles.forgetAll();
  state_->index.setRoots(std::move(folders));
}

const std::vector<std::string>& Project::roots() const {
  return state_->index.roots();
}

bool Project::indexed() const {
  return state_->index.ready();
}

bool Project::indexedOnce() const {
  return state_->index.scannedOnce();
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
  if (!state_->isOpen(path)) state_->unitFiles.forget(path);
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

bool Project::diskChanged(const std::string& path) {
  state_->store.forget(path);
  if (isAbsolute(path) && stampOf(path).kind == FileKind::Folder && canonicalPath(path) != path) {
    state_->configuration.linksChanged();
    state_->unitFiles.forgetAll();
  }
  return state_->index.diskChanged(path);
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

std::vector<std::string> Project::openClFiles(std::string_view folder) {
  std::vector<std::string> files = state_->index.openClFiles(WorkspaceIndex::all);
  std::erase_if(files, [&](const std::string& path) { return !folder.empty() && parentOf(path) != folder; });
  std::erase_if(files, [&](const std::string& path) { return state_->configuration.excludes(path); });
  return files;
}

std::vector<std::string> Project::possibleUsersOf(const std::string& path) {
  std::vector<std::string> users = state_->possibleUsers(path, SIZE_MAX);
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
