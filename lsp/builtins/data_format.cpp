#include "lsp/builtins/data_format.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <stdexcept>

#include "base/strings.hpp"

namespace oclsp::builtins {
namespace {

using Fields = std::map<std::string_view, std::string>;

/// An entry as it is written, before its names are expanded.
struct Family {
  std::string names;
  std::vector<std::string> signatures;
  Fields fields;
};

/// One name of a family, followed by the choices that made it: the values of $0, $1 and so on.
using Member = std::vector<std::string>;

constexpr std::array<std::string_view, 6> fieldNames = {"kind", "where", "needs", "type", "trap", "flags"};

Kind kindNamed(std::string_view name) {
  static const std::map<std::string_view, Kind> kinds = {
      {"function", Kind::Function}, {"type", Kind::Type},           {"qualifier", Kind::Qualifier},
      {"keyword", Kind::Keyword},   {"attribute", Kind::Attribute}, {"constant", Kind::Constant},
      {"macro", Kind::Macro},       {"extension", Kind::Extension}, {"feature", Kind::Feature}};
  const auto found = kinds.find(name);
  if (found == kinds.end()) throw std::invalid_argument("unknown kind of built-in: " + std::string(name));
  return found->second;
}

void appendWords(std::string& text, std::string_view words) {
  if (!text.empty()) text += ' ';
  text += words;
}

std::vector<std::string> logicalLines(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (trim(line).empty() || line.starts_with('#')) continue;
    if (line.starts_with(' ') && !lines.empty()) {
      appendWords(lines.back(), trim(line));
    } else {
      lines.emplace_back(trim(line));
    }
  }
  return lines;
}

/// Sets the field that `line` begins with, and returns its name. Empty if it begins with none.
std::string_view readField(std::string_view line, std::string_view mark, Fields& fields) {
  for (const std::string_view name : fieldNames) {
    if (!line.starts_with(name) || !line.substr(name.size()).starts_with(mark)) continue;
    fields[name] = trim(line.substr(name.size() + mark.size()));
    return name;
  }
  return {};
}

std::vector<Family> readFamilies(std::string_view text) {
  std::vector<Family> families;
  Fields defaults;
  std::string_view continued;
  for (const std::string_view line : logicalLines(text)) {
    if (line.starts_with('@') && !readField(line.substr(1), "", defaults).empty()) continue;
    if (line.starts_with("= ")) {
      families.push_back({.names = std::string(line.substr(2)), .fields = defaults});
      continued = "description";
    } else if (families.empty() || line.starts_with('@')) {
      throw std::invalid_argument("stray line in built-in data: " + std::string(line));
    } else if (line.starts_with("> ")) {
      families.back().signatures.emplace_back(line.substr(2));
    } else if (const std::string_view field = readField(line, ":", families.back().fields); field.empty()) {
      appendWords(families.back().fields[continued], line);
    } else if (field == "trap") {
      continued = field;
    }
  }
  return families;
}

void expand(std::string_view pattern, Member member, std::vector<Member>& members) {
  const size_t open = pattern.find('{');
  member.front() += pattern.substr(0, open);
  if (open == std::string_view::npos) {
    members.push_back(std::move(member));
    return;
  }
  const size_t close = pattern.find('}', open);
  if (close == std::string_view::npos) throw std::invalid_argument("no } in " + std::string(pattern));
  for (size_t begin = open + 1; begin <= close;) {
    const size_t end = pattern.find_first_of(",}", begin);
    Member chosen = member;
    chosen.emplace_back(pattern.substr(begin, end - begin));
    chosen.front() += chosen.back();
    expand(pattern.substr(close + 1), std::move(chosen), members);
    begin = end + 1;
  }
}

std::string substituted(std::string_view text, const Member& member) {
  std::string result;
  for (size_t at = text.find('$'); at != std::string_view::npos; at = text.find('$')) {
    result += text.substr(0, at);
    result += member.at(static_cast<size_t>(text.at(at + 1) - '0'));
    text.remove_prefix(at + 2);
  }
  return result += text;
}

/// The parameters lie between the first "(" and the last ")", and may hold parentheses of their own.
Overload parseSignature(std::string label) {
  Overload signature{.label = std::move(label)};
  const std::string_view text = signature.label;
  size_t begin = text.find('(') + 1;
  int depth = 1;
  for (size_t at = begin; at < text.size() && depth > 0; ++at) {
    if (text[at] == '(') ++depth;
    if (text[at] == ')') --depth;
    if (depth > 1 || (depth == 1 && text[at] != ',')) continue;
    if (at > begin) signature.parameters.emplace_back(trim(text.substr(begin, at - begin)));
    begin = at + 1;
  }
  return signature;
}

int parseVersion(std::string_view text) {
  return (text.at(0) - '0') * 100 + (text.at(2) - '0') * 10;
}

Requirement parseRequirement(std::string_view text) {
  Requirement requirement;
  for (const std::string_view words : split(text, '|')) {
    Requirement::Alternative& alternative = requirement.alternatives.emplace_back();
    for (const std::string_view word : split(words, ' ')) {
      if (!isDigit(word.front())) {
        alternative.capabilities.push_back(word);
        continue;
      }
      alternative.firstVersion = parseVersion(word);
      if (!word.ends_with('+')) alternative.lastVersion = parseVersion(word.substr(word.size() - 3));
    }
  }
  return requirement;
}

Builtin describeMember(const Family& family, const Member& member, TextPool& pool) {
  const auto field = [&](std::string_view name) -> std::string_view {
    const auto found = family.fields.find(name);
    if (found == family.fields.end()) return {};
    return *pool.insert(substituted(found->second, member)).first;
  };
  Builtin builtin{.name = member.front(),
                  .kind = kindNamed(field("kind")),
                  .placeholders = field("where"),
                  .description = field("description"),
                  .trap = field("trap"),
                  .type = field("type"),
                  .requirement = parseRequirement(field("needs")),
                  .takesPragma = field("flags") == "pragma",
                  .hostOnly = field("flags") == "host",
                  .reserved = field("flags") == "reserved"};
  for (const std::string& label : family.signatures) {
    builtin.signatures.push_back(parseSignature(substituted(label, member)));
  }
  if (field("flags") == "lanes" && std::ranges::count(member, "3") > 0) {
    std::vector<Requirement::Alternative>& alternatives = builtin.requirement.alternatives;
    if (alternatives.empty()) alternatives.emplace_back();
    alternatives.front().firstVersion = 110;
  }
  if (builtin.kind == Kind::Extension || builtin.kind == Kind::Feature) {
    builtin.requirement.alternatives = {{.capabilities = {*pool.insert(builtin.name).first}}};
  }
  return builtin;
}

}  // namespace

std::vector<Builtin> parseDataFile(std::string_view text, TextPool& pool) {
  std::vector<Builtin> builtins;
  for (const Family& family : readFamilies(text)) {
    std::vector<Member> members;
    for (const std::string_view pattern : split(family.names, ' ')) expand(pattern, {""}, members);
    for (const Member& member : members) builtins.push_back(describeMember(family, member, pool));
  }
  return builtins;
}

}  // namespace oclsp::builtins
