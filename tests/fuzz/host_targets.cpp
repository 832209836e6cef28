// The targets for host code, which run what oclsp-host does and what the server does with its answers.
#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "base/serialize.hpp"
#include "lsp/host/helper/facts.hpp"
#include "lsp/workspace/host_files.hpp"
#include "lsp/workspace/launches/kernel_signatures.hpp"
#include "tests/fuzz/promises.hpp"
#include "tests/fuzz/targets.hpp"

namespace oclsp::fuzz {
namespace {

void requireKnownStrings(const ProgramSources& sources, const HostFacts& facts) {
  require(sources.strings.empty() || *sources.strings.rbegin() < facts.strings.size(),
          "a program is made of the file's strings");
}

void requireSoundString(const HostFile& file, size_t index) {
  const HostString& string = file.facts().strings[index];
  for (const StringPiece& piece : string.pieces) {
    requireInText(file.locate(piece.span));
    require(piece.kind != PieceKind::Open, "no field is left open");
    require(!piece.quoting.closer.empty(), "a literal has a closer");
  }
  if (string.builtAt) requireInText(file.locate(*string.builtAt));
  for (const auto& [name, header] : string.headers)
    require(header < file.facts().strings.size(), "a header is one of the file's strings");

  const SourcePtr source = file.load(file.regionOf(index));
  for (const TokenRef token : source->tokens().all()) {
    const Location written = source->locate(token.span);
    requireInText(written);
    require(source->codeOffset(written.span.begin) <= source->code().size(), "a place leads into the code");
  }
  for (const KernelSignature& kernel : kernelSignaturesIn(*source).kernels)
    requireInText(file.locate(kernel.span));
}

void requireSoundFacts(const TextPtr& text, const HostFacts& facts) {
  const HostFile file(Path("/p/host"), text, facts);
  requireKnownStrings(facts.sources, facts);
  for (size_t index = 0; index < facts.strings.size(); ++index) requireSoundString(file, index);
  for (const KernelMention& mention : facts.mentions) {
    requireInText(file.locate(mention.name));
    if (mention.program) requireKnownStrings(*mention.program, facts);
    for (const HostArgument& argument : mention.arguments) requireInText(file.locate(argument.at));
    for (const ArgumentList& list : mention.lists) requireInText(file.locate(list.at));
    for (const Span launch : mention.launches) requireInText(file.locate(launch));
  }
}

/// Types a letter at the end of the first piece, and deletes that piece.
void requireFactsFollowEdits(const TextPtr& text, const HostFacts& facts) {
  if (facts.strings.empty() || facts.strings.front().pieces.empty()) return;
  const Span piece = facts.strings.front().pieces.front().span;
  for (const TextPtr& edited : {makeText(std::string(text->view()).insert(piece.end, "x")),
                                makeText(std::string(text->view()).erase(piece.begin, piece.size()))}) {
    if (const auto moved = afterEditInLiteral(facts, *text, *edited)) requireSoundFacts(edited, *moved);
  }
}

void requireSoundClues(std::string_view text, const BuildClues& found) {
  for (const Clue& clue : found.clues) require(liesIn(clue.span, text), "a clue lies in its text");
  for (const std::vector<ClueMeeting>* meetings : {&found.meetings, &found.joins}) {
    for (const ClueMeeting& meeting : *meetings) {
      for (const size_t clue : meeting.all) require(clue < found.clues.size(), "only clues meet");
      for (const size_t clue : meeting.conditional)
        require(std::ranges::count(meeting.all, clue) > 0, "a conditional clue is among those that meet");
    }
  }
}

/// A host that builds one literal, which ends in `@`.
struct LiteralHost {
  HostLanguage language;
  std::string_view text;
};

constexpr auto literalHosts = std::to_array<LiteralHost>({
    {HostLanguage::C, R"(void f() { clCreateProgramWithSource(c, 1, "k(); @", 0, 0); })"},
    {HostLanguage::Cpp, R"-(void f() { cl::Program(c, R"(k(); @)"); })-"},
    {HostLanguage::Python, R"(cl.Program(c, 'k(); @'))"},
    {HostLanguage::Python, R"(cl.Program(c, """k(); @"""))"},
    {HostLanguage::Python, R"(cl.Program(c, r"k(); @"))"},
    {HostLanguage::Python, R"(cl.Program(c, r"""k(); @"""))"},
    {HostLanguage::Python, R"(cl.Program(c, f"k({1}); @"))"},
    {HostLanguage::Python, R"(cl.Program(c, "k(%d); @" % 1))"},
    {HostLanguage::Python, R"(cl.Program(c, "k({}); @".format(1)))"},
    {HostLanguage::Rust, R"(fn f() { create_program_with_source(c, "k(); @"); })"},
    {HostLanguage::Rust, R"(fn f() { create_program_with_source(c, r#"k(); @"#); })"},
    {HostLanguage::Java, "class A { void f() { clCreateProgramWithSource(c, \"\"\"\nk(); @\"\"\"); } }"},
    {HostLanguage::CSharp, R"(class A { void F() { new ComputeProgram(c, @"k(); @"); } })"},
    {HostLanguage::CSharp, R"(class A { void F() { new ComputeProgram(c, $"k({1}); @"); } })"},
});

/// The text of a host's only program. A field is given as it is written.
std::string onlyProgramOf(const HostFacts& facts, std::string_view text) {
  require(facts.strings.size() == 1, "the host has one program");
  std::string program;
  for (const StringPiece& piece : facts.strings.front().pieces) {
    program += piece.isUncertain() ? text.substr(piece.span.begin, piece.span.size()) : piece.in(text);
  }
  return program;
}

/// In any literal these are a template engine's, so the program does not get them as they are written.
bool hasTemplateMark(std::string_view code) {
  constexpr std::array marks{"$", "{{", "{%", "@", "<%", "</%"};
  return std::ranges::any_of(marks, [&](const char* mark) { return contains(code, mark); }) ||
         std::ranges::any_of(split(code, '\n'),
                             [](std::string_view line) { return trim(line).starts_with('%'); });
}

}  // namespace

/// The first line of the input is the name of the file.
void hosts(std::string_view input) {
  const auto [name, bytes] = cutAt(input, '\n');
  const HostLanguage language = isBuildScript(name) ? HostLanguage::BuildScript : hostLanguageOf(name);
  if (language == HostLanguage::None) return;
  const TextPtr text = textOf(bytes);
  requireSoundClues(text->view(), host::readClues(language, text->view(), {{"OPTION", true}}));
  if (language == HostLanguage::BuildScript) return;
  mayUseOpenCl(text->view());
  const HostFacts facts = host::readHost(language, text->view());
  require(deserialize<HostFacts>(serialize(facts)) == facts, "the server gets the facts that were found");
  requireSoundFacts(text, facts);
  requireFactsFollowEdits(text, facts);
}

/// The input is code that a fix or a completion puts at the end of each kind of literal.
void quoting(std::string_view input) {
  const std::string code = printable(input);
  if (hasTemplateMark(code)) return;
  for (const LiteralHost& each : literalHosts) {
    const HostFacts before = host::readHost(each.language, each.text);
    std::string wanted = onlyProgramOf(before, each.text);
    const auto escaped = before.strings.front().pieces.back().quoting.escape(code);
    if (!escaped) continue;
    wanted.replace(wanted.size() - 1, 1, code);
    const std::string edited = std::string(each.text).replace(each.text.rfind('@'), 1, *escaped);
    const HostFacts after = host::readHost(each.language, edited);
    if (after.strings.size() != 1 || onlyProgramOf(after, edited) != wanted)
      throw std::logic_error("the program gets the code that was escaped for " + std::string(each.text));
  }
}

}  // namespace oclsp::fuzz
