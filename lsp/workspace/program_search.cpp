#include "lsp/workspace/program_search.hpp"

#include <algorithm>
#include <iterator>
#include <map>
#include <set>
#include <tuple>

#include "base/collect.hpp"
#include "base/limits.hpp"
#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/file_role.hpp"
#include "lsp/workspace/index/mentions.hpp"
#include "lsp/workspace/string_programs.hpp"

namespace oclsp {
namespace {

/// How many possible users of a header are preprocessed before it counts as unused.
constexpr size_t usersTried = 24;
/// How many users of a header or a fragment are built at most.
constexpr size_t usersBuilt = 16;

}  // namespace

std::vector<ProgramPtr> ProgramSearch::programsFor(const SourceId& source, UserCount users) {
  if (configuration_.excludes(source) || isSettingsFile(source.file())) return {};
  const HostLanguage language = hosts_.languageOf(source);
  const bool hasStrings = hosts_.hasStrings(source);
  if (source.isRegion() || (hasStrings && !isCOrCpp(language))) return programsOfStrings(source);
  std::vector<ProgramPtr> programs = describedPrograms(source, users);
  if (!programs.empty()) {
    // Settings that describe a wrapped file are about all its strings together.
    const SourcePtr whole = hasStrings ? sources_.load(source, {}).file : nullptr;
    return whole && !whole->wrapping() ? programsOfStrings(source) : programs;
  }
  if (language != HostLanguage::None && !isCOrCpp(language)) return {};
  const std::vector<SourceId> indexedUsers = possibleUsers(source, limits::headerUsers);
  programs = programsReading(source, indexedUsers, users);
  if (!programs.empty()) return programs;
  if (hasStrings) return programsOfStrings(source);

  const SourcePtr file = sources_.load(source, {}).file;
  const std::string extension = extensionOf(source.name());
  const bool isHostSource = extension == ".cpp" || extension == ".cc" || extension == ".cxx";
  if (file && !definesKernel(*file) && !isHostSource)
    programs = programsReading(source, unindexedUsers(source), users);
  if (programs.empty() && file && !indexedUsers.empty() && (isKernelFile(source) || speaksOpenCl(*file)))
    programs = programsReading(source, indexedUsers, users, IncludeCertainty::Conditional);
  if (programs.empty()) programs = configuration_.programsOf(source);
  if (!programs.empty()) return programs;

  const OpenBuffer* buffer = store_.bufferOf(source);
  if (!(file ? standsAlone(*file, buffer != nullptr ? buffer->languageId : "")
             : hasOpenClExtension(source.name())))
    return programs;
  const InferredBuildPtr inferred = configuration_.inferredFor(source).front();
  if (inferred && !inferred->user.empty()) programs = programsReading(source, {inferred->user}, users);
  return programs.empty() ? configuration_.programsOrAlone(source) : programs;
}

std::vector<SourceId> ProgramSearch::possibleUsers(const SourceId& source, size_t count) {
  const Path folder = source.file().parent();
  std::vector<SourceId> queue{source};
  std::set<SourceId> seen{source};
  // Many files may have one name, and the index need be asked only once for each name.
  std::map<std::string, bool> isMentioned;
  std::vector<std::tuple<bool, bool, bool, size_t>> ranks;
  for (size_t next = 0; next < queue.size(); ++next) {
    const auto [name, isNew] = isMentioned.try_emplace(std::string(queue[next].name()));
    std::vector<SourceId> users;
    if (isNew) users = index_.mentioning(name->first, folder, queue.size() < count ? count : 1);
    name->second = name->second || !users.empty();
    const SourceId& file = queue[next];
    if (next > 0)
      ranks.emplace_back(name->second || !hasKernelExtension(file.name()), store_.bufferOf(file) == nullptr,
                         !folder.isWithin(file.file().parent()), next);
    for (SourceId& user : users) {
      if (seen.insert(user).second) queue.push_back(std::move(user));
    }
  }
  std::ranges::sort(ranks);
  return collect(ranks, [&](const auto& rank) { return std::move(queue[std::get<3>(rank)]); });
}

/// Of one region, or of all that a document has.
std::vector<ProgramPtr> ProgramSearch::programsOfStrings(const SourceId& source) {
  std::vector<ProgramPtr> programs;
  const HostFilePtr host = hosts_.find(source);
  for (const SourceId& region : host ? host->regions() : std::vector<SourceId>()) {
    if (!source.isRegion() || region == source)
      std::ranges::move(programsOfString(configuration_, *host, region), std::back_inserter(programs));
  }
  return programs;
}

bool ProgramSearch::isKernelFile(const SourceId& source) {
  const HostLanguage language = hosts_.languageOf(source);
  if (hosts_.hasStrings(source) || (language != HostLanguage::None && !isCOrCpp(language))) return false;
  const OpenBuffer* buffer = store_.bufferOf(source);
  const SourcePtr file = buffer != nullptr ? sources_.load(source, {}).file : nullptr;
  return file ? standsAlone(*file, buffer->languageId) : hasOpenClExtension(source.name());
}

bool ProgramSearch::hasKernel(const SourceId& source) {
  const SourcePtr file = sources_.load(source, {}).file;
  return file && definesKernel(*file);
}

/// The programs that the settings describe. A file with no kernel that only a wildcard selects is most likely
/// a header, and so gets none of its own here.
std::vector<ProgramPtr> ProgramSearch::describedPrograms(const SourceId& source, UserCount users) {
  std::vector<ProgramPtr> programs;
  if (!configuration_.onlyWildcardSelects(source) || hasKernel(source))
    programs = configuration_.programsOf(source);

  const auto hasOpenUnit = [&](const ProgramPtr& program) {
    return std::ranges::any_of(program->units,
                               [&](const Unit& unit) { return store_.bufferOf(unit.source) != nullptr; });
  };
  std::vector<ProgramPtr> joining;
  std::vector<ProgramPtr> further;
  for (std::vector<ProgramPtr>& group : configuration_.groupsJoining(source)) {
    std::ranges::stable_partition(group, hasOpenUnit);
    joining.push_back(group.front());
    if (users == UserCount::All) further.insert(further.end(), group.begin() + 1, group.end());
  }
  std::ranges::stable_partition(joining, hasOpenUnit);
  std::ranges::move(further, std::back_inserter(joining));
  joining.resize(std::min(joining.size(), usersBuilt));
  std::ranges::move(joining, std::back_inserter(programs));
  return programs;
}

/// The programs of a file that no other program uses.
std::vector<ProgramPtr> ProgramSearch::programsAlone(const SourceId& source) {
  return isKernelFile(source) ? configuration_.programsOrAlone(source) : configuration_.programsOf(source);
}

/// Files that may use `source` although the index sees no mention of it: through -include, through a name
/// that macros or options compute, or through a header outside the workspace.
std::vector<SourceId> ProgramSearch::unindexedUsers(const SourceId& source) {
  std::vector<SourceId> users;
  for (const auto& [document, buffer] : store_.buffers()) users.push_back(document);
  const Path folder = source.file().parent();
  std::ranges::move(index_.mentioning(computedMention, folder, limits::headerUsers),
                    std::back_inserter(users));
  if (configuration_.filesFor(source).empty()) return users;
  // The files that no entry describes all have the same options, so a few stand for the rest.
  size_t undescribed = 0;
  for (SourceId& file : index_.openClFiles(folder, limits::headerUsers)) {
    if (!configuration_.programsOf(file).empty() || ++undescribed <= 4 * usersTried)
      users.push_back(std::move(file));
  }
  return users;
}

/// The programs of the first candidates that do read `source`. Programs whose options are only a guess count
/// if none that the settings describe reads it.
std::vector<ProgramPtr> ProgramSearch::programsReading(const SourceId& source,
                                                       const std::vector<SourceId>& candidates,
                                                       UserCount users, IncludeCertainty certainty) {
  std::vector<ProgramPtr> reading;
  for (const bool described : {true, false}) {
    size_t tried = 0;
    for (const SourceId& user : candidates) {
      if (user == source || configuration_.excludes(user)) continue;
      std::vector<ProgramPtr> programs = describedPrograms(user, users);
      if (programs.empty() == described) continue;
      if (programs.empty()) programs = programsAlone(user);
      if (programs.empty()) continue;
      if (++tried > usersTried) break;
      // A further candidate may itself be only a part of an earlier one.
      if (!described && isCoveredBy(reading, user, certainty)) continue;
      std::ranges::copy_if(programs, std::back_inserter(reading), [&](const ProgramPtr& program) {
        return isCoveredBy({&program, 1}, source, certainty);
      });
      if (reading.size() >= (users == UserCount::All ? usersBuilt : 1)) break;
    }
    if (!reading.empty()) break;
  }
  return reading;
}

bool ProgramSearch::isCoveredBy(std::span<const ProgramPtr> programs, const SourceId& source,
                                IncludeCertainty certainty) {
  return std::ranges::any_of(programs, [&](const ProgramPtr& program) {
    return std::ranges::any_of(program->units, [&](const Unit& unit) {
      return certainty == IncludeCertainty::Sure ? covers(unit, source) : mayCover(unit, source);
    });
  });
}

/// Whether building the unit checks `source`. The device is not known yet, so a plain one and a capable one
/// are tried. For a file that could be built by itself both must read it, and for any other file one is
/// enough.
bool ProgramSearch::covers(const Unit& unit, const SourceId& source) {
  const SourceUse plain = unitFiles_.useOf(source, unit);
  if (plain == SourceUse::None) return false;
  const bool needsBoth = hasKernel(source) && isKernelFile(source);
  if ((plain == SourceUse::Read) != needsBoth) return plain == SourceUse::Read;
  return unitFiles_.useOf(source, unit, AssumedDevice::Capable) == SourceUse::Read;
}

/// Whether the unit includes `source`, if only in a branch that it may skip. A kernel file counts only if it
/// cannot be built without the rest of the unit.
bool ProgramSearch::mayCover(const Unit& unit, const SourceId& source) {
  if (unitFiles_.useOf(source, unit) == SourceUse::None) return false;
  if (!isKernelFile(source)) return true;
  const PreparedUnitPtr includer = prepare(unit, sources_, {});
  return dependsOnIncluder(*prepare(configuration_.programAlone(source)->units.front(), sources_, {}),
                           *includer);
}

}  // namespace oclsp
