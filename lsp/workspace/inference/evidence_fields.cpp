// The part of the evidence that is about a kernel file which is a template.
#include <algorithm>

#include "base/strings.hpp"
#include "lsp/host/placeholders.hpp"
#include "lsp/workspace/inference/evidence_reader.hpp"
#include "lsp/workspace/project.hpp"

namespace oclsp {
namespace {

/// "size" for `${size}`, `%(size)d` or `$size`.
std::string nameInField(std::string_view field) {
  const auto begin = std::ranges::find_if(field, isIdentifierChar);
  return {begin, std::find_if_not(begin, field.end(), isIdentifierChar)};
}

/// A macro can stand only for a whole token.
bool isAlwaysWhole(std::string_view code, std::string_view field) {
  const auto joins = [&](size_t at) {
    return at < code.size() && (isIdentifierChar(code[at]) || contains("$%{\"", code.substr(at, 1)));
  };
  for (size_t at = 0; (at = findWord(code, field, at)) != npos; ++at) {
    if ((joins(at - 1) && code[at - 1] != '{') || (at > 0 && code[at - 1] == '}') || joins(at + field.size()))
      return false;
  }
  return true;
}

std::set<std::string> fieldsIn(const SourceFile& file) {
  std::set<std::string> fields;
  for (const Placeholder& each : readTemplate(file.code(), Formatting::Replace, "").placeholders) {
    // Braces around a name are an initialiser in C too.
    if (!each.key.starts_with('{') || each.key.starts_with("{{")) fields.insert(each.key);
  }
  for (const TokenRef token : file.tokens().all()) {
    if (token.spelling.starts_with('$') && token.spelling.size() > 1) fields.emplace(token.spelling);
  }
  return fields;
}

}  // namespace

/// Each field that the host has a name for is replaced by a macro, whose value is then sought as any other.
void EvidenceReader::addFields() {
  const SourcePtr file = project_.load(source_, unit_.replacements).file;
  if (!file || !isNamedInCode()) return;
  const ClueFile& host = *namers_.front();
  std::set<std::string> fields = fieldsIn(*file);
  for (const Clue& clue : host.found.clues) {
    const bool isMark =
        clue.name.find_first_of("$%@<") == 0 && !contains(clue.name, " ") && !nameInField(clue.name).empty();
    if (clue.kind == ClueKind::Replaced && isMark && contains(file->code(), clue.name))
      fields.insert(clue.name);
  }
  if (!std::ranges::all_of(fields, std::bind_front(isAlwaysWhole, file->code()))) return;
  for (const std::string& field : fields) {
    const std::string name = nameInField(field);
    const auto fillsIt = [&](const Clue& clue) { return clue.kind == ClueKind::Key && clue.name == name; };
    const auto key = std::ranges::find_if(host.found.clues, fillsIt);
    const size_t spelled = findWord(host.text->view(), field);
    if (key == host.found.clues.end() && spelled == npos) continue;
    Clue macro =
        key != host.found.clues.end() ? *key : Clue{ClueKind::Replaced, {spelled, spelled + field.size()}};
    macro.name = name + "_";
    macro.isComputed = true;
    addMacro(host, macro, Tie::Sure);
    evidence_.fields[field] = macro.name;
  }
  if (std::ranges::any_of(evidence_.fields, [](const auto& each) { return each.first.starts_with("%("); }) &&
      contains(file->code(), "%%"))
    evidence_.fields["%%"] = "%";
}

}  // namespace oclsp
