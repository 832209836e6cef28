#include "driver/worker/offline/metadata.hpp"

#include <algorithm>
#include <cstdlib>
#include <span>

#include "base/strings.hpp"

namespace oclsp {
namespace {

/// The dash of a list's item counts as a line of its own.
struct YamlLine {
  size_t indent;
  std::string_view text;
};

Metadata yamlScalar(std::string_view text) {
  Metadata value;
  if (text.starts_with('[') && text.ends_with(']')) {
    for (const std::string_view item : split(text.substr(1, text.size() - 2), ','))
      value.items.push_back({std::string(trim(item))});
    return value;
  }
  const bool quoted = text.size() >= 2 && (text.front() == '\'' || text.front() == '"');
  return {std::string(quoted ? text.substr(1, text.size() - 2) : text)};
}

Metadata yamlBlock(std::span<const YamlLine> lines) {
  Metadata block;
  while (!lines.empty()) {
    const YamlLine head = lines.front();
    size_t size = 1;
    while (size < lines.size() && lines[size].indent > head.indent) ++size;
    const size_t colon = head.text.find(':');
    const std::string_view value = colon == npos ? "" : trim(head.text.substr(colon + 1));
    block.keys.emplace_back(head.text.substr(0, colon));
    block.items.push_back(value.empty() ? yamlBlock(lines.subspan(1, size - 1)) : yamlScalar(value));
    lines = lines.subspan(size);
  }
  return block;
}

}  // namespace

const Metadata& Metadata::operator[](std::string_view key) const {
  static const Metadata none;
  const auto found = std::ranges::find(keys, key);
  return found == keys.end() ? none : items[found - keys.begin()];
}

uint64_t Metadata::number() const {
  return std::strtoull(text.c_str(), nullptr, 10);
}

std::array<uint64_t, 3> Metadata::dimensions() const {
  std::array<uint64_t, 3> numbers{};
  for (size_t index = 0; index < std::min(items.size(), numbers.size()); ++index)
    numbers[index] = items[index].number();
  return numbers;
}

Metadata readYaml(std::string_view text) {
  std::vector<YamlLine> lines;
  for (const std::string_view line : split(text, '\n')) {
    size_t indent = line.find_first_not_of(' ');
    if (indent == npos) continue;
    if (line.substr(indent).starts_with("- ")) {
      lines.push_back({indent, "-"});
      indent += 2;
    }
    lines.push_back({indent, trim(line.substr(indent))});
  }
  return yamlBlock(lines);
}

}  // namespace oclsp
