#include "lsp/language/unit_queue.hpp"

#include <algorithm>
#include <iterator>

#include "base/paths.hpp"
#include "lsp/project/project.hpp"

namespace oclsp::language {

void UnitQueue::addReadersOf(const std::string& path) {
  if (everFollowed_.insert(path).second) followed_.push_back(path);
}

void UnitQueue::add(const ProgramPtr& program, bool first) {
  for (size_t index = 0; index < program->units.size(); ++index) {
    if (!queuedUnits_.emplace(program->units[index].path, program->variant).second) continue;
    units_.emplace(first ? units_.begin() : units_.end(), program, index);
  }
}

Task<std::optional<Subject>> UnitQueue::next() {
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
    auto pause = reader_.yield();
    co_await pause;
  }
  const ProgramPtr program = units_.front().first;
  auto preparing = reader_.subjectOf(program, program->units[units_.front().second], "");
  units_.pop_front();
  Subject subject = co_await preparing;
  noteRead(*subject.assembly);
  co_return std::move(subject);
}

void UnitQueue::noteRead(const Assembly& unit) {
  for (const SourcePtr& file : unit.map.sources) read_.insert(file->path());
}

void UnitQueue::addUsersOf(const std::string& path) {
  std::vector<std::string> users = reader_.project().possibleUsersOf(path);
  // No file has to mention a header that comes through -include.
  if (users.empty() && !hasKernelExtension(path)) {
    for (const ProgramPtr& program : reader_.project().allProgramsFor(path)) add(program);
  }
  users.insert(users.begin(), path);
  for (std::string& user : users) {
    if (queuedFiles_.insert(user).second) files_.push_back(std::move(user));
  }
}

void UnitQueue::addUnitsOf(const std::string& path) {
  Configuration& configuration = reader_.project().configuration();
  std::vector<ProgramPtr> programs = configuration.programsOf(path);
  std::ranges::move(configuration.programsJoining(path), std::back_inserter(programs));
  if (programs.empty() && !wasRead(path)) programs.push_back(configuration.programAlone(path));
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

}  // namespace oclsp::language
