#include "lsp/ide/devices/card.hpp"

#include <optional>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

std::optional<std::string> filledIn(std::string_view clause, const Device& device) {
  std::string filled;
  for (size_t open = clause.find('{'); open != std::string_view::npos; open = clause.find('{')) {
    const size_t close = clause.find('}', open);
    const std::string_view property = clause.substr(open + 1, close - open - 1);
    const std::string value = device.text(property);
    if (value.empty() || device.number(property) == 0U) return std::nullopt;
    filled.append(clause.substr(0, open)).append(markdownText(value));
    clause.remove_prefix(close + 1);
  }
  return filled.append(clause);
}

}  // namespace

void DeviceCard::add(std::string statement) {
  statements_.push_back(std::move(statement));
}

void DeviceCard::add(std::string_view title, std::initializer_list<std::string_view> clauses) {
  std::vector<std::string> known;
  for (const std::string_view clause : clauses) {
    if (auto filled = filledIn(clause, device_)) known.push_back(std::move(*filled));
  }
  if (!known.empty()) add(std::string(title) + ": " + join(known, ", "));
}

std::string DeviceCard::markdown(std::string_view qualifier) const {
  std::string card = "**" + markdownText(device_.label()) + "**";
  if (!qualifier.empty()) card += ", " + markdownText(qualifier);
  return card + "\n- " + join(statements_, "\n- ");
}

}  // namespace oclsp
