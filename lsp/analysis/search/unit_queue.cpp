#include "lsp/analysis/search/unit_queue.hpp"

#include <algorithm>
#include <iterator>

#include "lsp/syntax/file_types.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp::analysis {

void UnitQueue::addReadersOf(const SourceId& source) {
  if (everFollowed_.insert(source).second) followed_.push_back(source);
}

void UnitQueue::add(const ProgramPtr& program, bool first) {
  for (size_t index = 0; index < program->units.size(); ++index) {
    if (!queuedUnits_.emplace(program->units[index].source, program->variant).second) continue;
    units_.emplace(first ? units_.begin() : units_.end(), program, index);
  }
}

Task<std::optional<ParseInput>> UnitQueue::next() {
  while (units_.empty()) {
    if (!files_.empty()) {
      addUnitsOf(files_.front());
      files_.pop_front();
    } else if (!followed_.empty()) {
      addUsersOf(followed_.front());
      followed_.pop_front();
    } else {
      co_return std::nullopt;
    }
    co_await Yield(reader_.loop());
  }
  const ProgramPtr program = units_.front().first;
  auto preparing = reader_.inputOf(program, program->units[units_.front().second]);
  units_.pop_front();
  ParseInput input = co_await preparing;
  noteRead(*input.prepared);
  co_return std::move(input);
}

void UnitQueue::noteRead(const PreparedUnit& unit) {
  for (const SourcePtr& file : unit.map.sources) read_.insert(file->id());
}

void UnitQueue::addUsersOf(const SourceId& source) {
  if (source.isRegion()) {
    for (const ProgramPtr& program : reader_.project().programsFor(source.document())) add(program);
    return;
  }
  std::vector<SourceId> users = reader_.project().possibleUsersOf(source);
  // No file has to mention a header that comes through -include.
  if (users.empty() && !hasKernelExtension(source.name())) {
    for (const ProgramPtr& program : reader_.project().allProgramsFor(source)) add(program);
  }
  users.insert(users.begin(), source);
  for (SourceId& user : users) {
    if (queuedFiles_.insert(user).second) files_.push_back(std::move(user));
  }
}

void UnitQueue::addUnitsOf(const SourceId& source) {
  Configuration& configuration = reader_.project().configuration();
  std::vector<ProgramPtr> programs = configuration.programsOf(source);
  std::ranges::move(configuration.programsJoining(source), std::back_inserter(programs));
  if (programs.empty() && !wasRead(source)) programs = configuration.programsOrAlone(source);
  for (const ProgramPtr& program : programs) add(program);
}

std::string hostSettingsOf(const Unit& unit) {
  std::string settings;
  const auto add = [&settings](std::string_view part) { settings.append(part).push_back('\0'); };
  for (const DriverOption& option : unit.options) add(option.text);
  for (const MacroOption& macro : unit.macros)
    add(macro.value ? macro.name + "=" + *macro.value : macro.name);
  for (const Fragment& fragment : unit.fragments) settings += fragment.text;
  for (const auto& [word, replacement] : unit.replacements) add(word + "=" + replacement);
  return settings;
}

}  // namespace oclsp::analysis
