#include "lsp/builtins/catalog.hpp"

#include <algorithm>
#include <iterator>

#include "base/collect.hpp"
#include "base/strings.hpp"
#include "lsp/builtins/data_format.hpp"

namespace oclsp::builtins {
namespace {

std::vector<Builtin> readAll(TextPool& pool) {
  std::vector<Builtin> builtins;
  for (const std::string_view file : dataFiles()) {
    std::ranges::move(parseDataFile(file, pool), std::back_inserter(builtins));
  }
  std::ranges::sort(builtins, {}, &Builtin::name);
  return builtins;
}

const Builtin* lookUp(std::string_view name, bool attribute) {
  const auto nameOf = [](const Builtin& builtin) -> std::string_view { return builtin.name; };
  for (const Builtin& builtin : std::ranges::equal_range(all(), name, {}, nameOf)) {
    if ((builtin.kind == Kind::Attribute) == attribute) return &builtin;
  }
  return nullptr;
}

std::string heading(const Builtin& builtin) {
  std::vector<std::string> lines = collect(builtin.signatures, &Overload::label);
  if (lines.empty()) {
    lines.push_back(builtin.type.empty() ? builtin.name : std::string(builtin.type) + " " + builtin.name);
  }
  if (builtin.kind == Kind::Attribute) {
    for (std::string& line : lines) line = "__attribute__((" + line + "))";
  }
  return markdownBlock(join(lines, "\n"), "opencl");
}

}  // namespace

const std::vector<Builtin>& all() {
  static TextPool pool;
  static const std::vector<Builtin> builtins = readAll(pool);
  return builtins;
}

const Builtin* find(std::string_view name) {
  return lookUp(name, false);
}

const Builtin* findAttribute(std::string_view name) {
  if (name.size() > 4 && name.starts_with("__") && name.ends_with("__"))
    name = name.substr(2, name.size() - 4);
  return lookUp(name, true);
}

std::vector<const Builtin*> availableIn(const Environment& environment) {
  std::vector<const Builtin*> available;
  for (const Builtin& builtin : all()) {
    if (builtin.requirement.metBy(environment)) available.push_back(&builtin);
  }
  return available;
}

std::string explanation(const Builtin& builtin) {
  std::vector<std::string> paragraphs = {std::string(builtin.description)};
  if (!builtin.placeholders.empty()) paragraphs.emplace_back(builtin.placeholders);
  if (!builtin.trap.empty()) paragraphs.push_back("**Watch out:** " + std::string(builtin.trap));
  const bool needsItself = builtin.kind == Kind::Extension || builtin.kind == Kind::Feature;
  if (!needsItself && !builtin.requirement.alternatives.empty()) {
    paragraphs.push_back("Needs " + builtin.requirement.describe() + ".");
  }
  return join(paragraphs, "\n\n");
}

std::string documentation(const Builtin& builtin) {
  return std::string(trim(heading(builtin))) + "\n\n" + explanation(builtin);
}

}  // namespace oclsp::builtins
