#include "lsp/ide/format/clang_format.hpp"

#include <algorithm>
#include <charconv>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "base/os/child_process.hpp"
#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/system.hpp"
#include "base/strings.hpp"
#include "lsp/host/joined_strings.hpp"

namespace oclsp::ide {
namespace {

constexpr int newestVersion = 40;
constexpr int oldestVersion = 9;
constexpr std::chrono::seconds timeLimit{30};

bool hasStyleFile(const Path& folder) {
  return isRegularFile(folder / ".clang-format") || isRegularFile(folder / "_clang-format") ||
         (folder.parent() != folder && hasStyleFile(folder.parent()));
}

std::vector<std::string> commandFor(std::string program, const FormatJob& job) {
  const SourceId& source = job.file->id();
  const Path assumed = source.isFile() ? source.file() : workingDirectory() / "untitled.cl";
  // Sorting includes would reorder the program, and kernels' headers often work in one order only.
  std::vector<std::string> command{std::move(program), "--output-replacements-xml", "--sort-includes=false",
                                   "--assume-filename=" + assumed.str()};
  if (!hasStyleFile(assumed.parent())) {
    command.push_back(
        fmt::format("--style={{BasedOnStyle: LLVM, IndentWidth: {0}, TabWidth: {0}, UseTab: {1}}}",
                    std::clamp(job.tabSize, 1U, 16U), job.insertSpaces ? "Never" : "ForIndentation"));
  }
  if (job.part) {
    const Text& code = *job.file->codeText();
    const auto lineOf = [&](size_t offset) { return code.lineOf(job.file->codeOffset(offset)) + 1; };
    const size_t last = job.part->end > job.part->begin ? job.part->end - 1 : job.part->begin;
    command.push_back(fmt::format("--lines={}:{}", lineOf(job.part->begin), lineOf(last)));
  }
  return command;
}

/// A line break cannot be put into such a string.
bool standsInOrdinaryStrings(const SourceFile& file) {
  const std::string_view text = file.text()->view();
  const auto tokens = TokenBuffer::of(file.text());
  for (const TokenRef token : tokens->all()) {
    if (token.kind != TokenKind::String || !isClosedLiteral(token.spelling)) continue;
    const std::string_view code =
        file.code({file.codeOffset(token.span.begin), file.codeOffset(token.span.end)});
    const bool isRaw = text.substr(0, token.span.begin).ends_with('R');
    if (!isRaw && !code.starts_with('"') && !trim(code).empty()) return true;
  }
  return false;
}

/// clang-format takes the address space `private` for C++'s label, and gives it a line of its own. It gets
/// another word of the same length instead.
std::string inputFor(const SourceFile& file) {
  std::string input(file.code());
  for (const TokenRef token : file.tokens().all()) {
    if (token.is("private") && !token.next().is(":")) input[token.span.end - 1] = 'E';
  }
  return input;
}

size_t numberAfter(std::string_view tag, std::string_view lead) {
  size_t number = npos;
  if (const size_t at = tag.find(lead); at != npos) {
    std::from_chars(tag.data() + at + lead.size(), tag.data() + tag.size(), number);
  }
  return number;
}

std::string unescaped(std::string_view xml) {
  std::string text(xml);
  for (const auto& [entity, character] :
       {std::pair{"&#10;", "\n"}, {"&#13;", "\r"}, {"&lt;", "<"}, {"&amp;", "&"}}) {
    text = replaceAll(text, entity, character);
  }
  return text;
}

/// Reads `<replacement offset='3' length='1'>text</replacement>`, of which the output is a list.
std::optional<std::vector<Edit>> editsIn(std::string_view xml, const SourceFile& file) {
  std::vector<Edit> edits;
  size_t covered = 0;
  for (size_t open = 0; (open = xml.find("<replacement ", open)) != npos;) {
    const size_t body = xml.find('>', open);
    const size_t close = xml.find("</replacement>", body);
    if (close == npos) return std::nullopt;
    const std::string_view tag = xml.substr(open, body - open);
    const size_t offset = numberAfter(tag, "offset='");
    const size_t length = numberAfter(tag, "length='");
    if (offset < covered || offset > file.code().size() || length > file.code().size() - offset)
      return std::nullopt;
    covered = offset + length;
    open = close;
    edits.push_back({{offset, covered}, unescaped(xml.substr(body + 1, close - body - 1))});
  }
  return edits;
}

class FormatRun {
 public:
  FormatRun(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done)
      : job_(std::move(job)), done_(std::move(done)), program_(findClangFormat()), deadline_(loop) {
    if (standsInOrdinaryStrings(*job_.file)) {
      failAfter({}, "This kernel stands in ordinary string literals, which formatting would break.");
      return;
    }
    if (program_.empty()) {
      failAfter({}, "Formatting needs clang-format, which is not on PATH. " + clangFormatAdvice() + ".");
      return;
    }
    failAfter(timeLimit, fmt::format("{} did not finish in {} seconds.", program_, timeLimit.count()));
    process_.emplace(
        loop, commandFor(program_, job_),
        ProcessCallbacks{std::bind_front(&FormatRun::read, this), std::bind_front(&FormatRun::ended, this)});
    process_->write(inputFor(*job_.file));
    process_->closeInput();
  }

 private:
  void failAfter(Milliseconds delay, std::string problem) {
    deadline_.start(delay, [this, problem = std::move(problem)] { finish({.problem = problem}); });
  }

  void read(std::string_view bytes) {
    output_ += bytes;
    if (output_.size() > limits::programBytes) finish({.problem = program_ + " wrote too much."});
  }

  void ended(const ProcessEnd& end) {
    if (!end.exitedWith(0)) {
      return finish({.problem = std::string(trim(fmt::format("{} {}. {}", program_, end.describe(),
                                                             printable(end.lastErrorOutput))))});
    }
    const auto proposed = editsIn(output_, *job_.file);
    if (!proposed) return finish({.problem = program_ + " gave edits that do not fit the text."});
    auto edits = harmlessEdits(*job_.file, job_.replacements, job_.macros, *proposed);
    finish(edits ? Formatted{std::move(*edits)}
                 : Formatted{.problem = "The file was not formatted, since that would change its code."});
  }

  /// The callback may destroy this object.
  void finish(Formatted result) {
    deadline_.cancel();
    process_.reset();
    std::exchange(done_, {})(std::move(result));
  }

  FormatJob job_;
  std::function<void(Formatted)> done_;
  std::string program_;
  std::string output_;
  Timer deadline_;
  std::optional<ChildProcess> process_;
};

}  // namespace

std::string findClangFormat() {
  std::vector<Path> folders;
  // LLVM's installer leaves PATH as it is.
  if (thisSystem == System::Windows)
    folders.push_back(Path(environmentVariable("ProgramFiles").value_or("")) / "LLVM/bin");
  for (int version = newestVersion + 1; version >= oldestVersion; --version) {
    const std::string name =
        version > newestVersion ? "clang-format" : fmt::format("clang-format-{}", version);
    if (const Path program = findOnPath(name, folders); !program.empty()) return program.str();
  }
  return {};
}

std::string clangFormatAdvice() {
  return installAdvice("it", {.apt = "clang-format",
                              .dnf = "clang-tools-extra",
                              .zypper = "clang-tools",
                              .pacman = "clang",
                              .brew = "clang-format",
                              .winget = "LLVM.LLVM"});
}

FormatJob formatJobFor(Project& project, const SourceId& source) {
  std::vector<ProgramPtr> programs = project.allProgramsFor(source);
  if (programs.empty()) programs.push_back(project.configuration().programAlone(source));
  FormatJob job;
  for (const ProgramPtr& program : programs) {
    const Unit& unit = program->unitFor(source);
    job.macros.learnFrom(*project.prepare(unit));
    // A word that is replaced with nothing must still stay apart from its neighbours, or joined to them.
    for (const auto& [word, replacement] : unit.replacements)
      job.replacements.emplace(word, trim(replacement).empty() ? "_" : replacement);
  }
  // A header may have more readers than can be looked at.
  job.macros.quotesConstants = programs.front()->unitFor(source).source != source ||
                               !project.standsAlone(source) || !project.possibleUsersOf(source).empty();
  job.file = project.load(source, job.replacements).file;
  return job;
}

Ticket format(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done) {
  return std::make_shared<FormatRun>(loop, std::move(job), std::move(done));
}

}  // namespace oclsp::ide
