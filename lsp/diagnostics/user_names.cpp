#include "lsp/diagnostics/user_names.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "lsp/diagnostics/log_files.hpp"

namespace oclsp {
namespace {

constexpr std::string_view aroundPaths = " \n'\"`<>(),;";

}  // namespace

UserNames::UserNames(std::span<const PreparedUnitPtr> units, const Locator& locator) : locator_(locator) {
  for (const PreparedUnitPtr& unit : units) {
    for (const Include& include : unit->includes) {
      if (!include.generatedName.empty()) includes_.emplace(include.generatedName, &include);
    }
  }
}

std::string UserNames::restore(std::string_view message) const {
  return withHeaderNames(withPositions(message));
}

std::string_view UserNames::includeProblem(std::string_view message) const {
  const size_t open = message.find_first_of("'\"");
  if (open == npos || !(contains(message, "not found") || contains(message, "open"))) return {};
  message.remove_prefix(open + 1);
  const auto found = includes_.find(message.substr(0, message.find_first_of("'\"")));
  return found == includes_.end() ? std::string_view() : found->second->problem;
}

std::string UserNames::withHeaderNames(std::string_view message) const {
  std::string result;
  while (!message.empty()) {
    const std::string_view word = message.substr(0, std::max<size_t>(message.find_first_of(aroundPaths), 1));
    const std::string_view name = baseNameIn(word);
    const size_t extension = name.find(".h");
    const auto found = extension == npos ? includes_.end() : includes_.find(name.substr(0, extension + 2));
    result += found == includes_.end() ? word : found->second->name + std::string(name.substr(extension + 2));
    message.remove_prefix(word.size());
  }
  return result;
}

std::string UserNames::withPositions(std::string_view message) const {
  constexpr std::string_view opening = " at ";
  std::string result;
  for (size_t close = 0; (close = message.find(')')) != npos; message.remove_prefix(close + 1)) {
    const size_t found = message.substr(0, close).rfind(opening);
    const size_t begin = found == npos ? close : found + opening.size();
    const auto position = parsePosition(message.substr(begin, close - begin));
    if (!position || position->line == 0 || position->column == 0) {
      result += message.substr(0, close + 1);
      continue;
    }
    result += message.substr(0, begin);
    if (const auto location = locator_({*position, {}}).location) {
      const LineColumn at = location->text->positionOf(location->span.begin, ColumnUnit::CodePoint);
      result += fmt::format("{}:{}:{})", location->source.name(), at.line + 1, at.column + 1);
    } else {
      result += "a place outside the source)";
    }
  }
  return result.append(message);
}

}  // namespace oclsp
