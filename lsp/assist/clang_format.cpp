#include "lsp/assist/clang_format.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <memory>
#include <utility>

#include <fmt/core.h>

#include "base/child_process.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/paths.hpp"
#include "base/strings.hpp"
#include "lsp/project/project.hpp"
#include "lsp/source/joined_strings.hpp"
#include "lsp/source/lexer.hpp"

namespace oclsp::assist {
namespace {

constexpr int newestVersion = 40;
constexpr int oldestVersion = 9;
constexpr std::chrono::seconds timeLimit{30};

/// `clang-format`, or else the newest `clang-format-N`. Relative folders of PATH do not count, because they
/// would let a project bring a program of its own.
std::string findProgram() {
  const char* path = std::getenv("PATH");
  const std::vector<std::string_view> folders = split(path == nullptr ? "" : path, ':');
  for (int version = newestVersion + 1; version >= oldestVersion; --version) {
    const std::string name =
        version > newestVersion ? "clang-format" : fmt::format("clang-format-{}", version);
    for (const std::string_view folder : folders) {
      std::string program = joinPath(folder, name);
      if (isAbsolute(folder) && stampOf(program).kind == FileKind::Regular) return program;
    }
  }
  return {};
}

bool hasStyleFile(std::string_view path) {
  for (auto folder = parentOf(path); !folder.empty(); folder = folder == "/" ? "" : parentOf(folder)) {
    for (const char* name : {".clang-format", "_clang-format"}) {
      if (stampOf(joinPath(folder, name)).kind == FileKind::Regular) return true;
    }
  }
  return false;
}

std::vector<std::string> commandFor(std::string program, const FormatJob& job) {
  const std::string& path = job.file->path();
  const std::string assumed = isAbsolute(path) ? path : joinPath(workingDirectory(), "untitled.cl");
  // Sorting includes would reorder the program, and kernels' headers often work in one order only.
  std::vector<std::string> command{std::move(program), "--output-replacements-xml", "--sort-includes=false",
                                   "--assume-filename=" + assumed};
  if (!hasStyleFile(assumed)) {
    command.push_back(
        fmt::format("--style={{BasedOnStyle: LLVM, IndentWidth: {0}, TabWidth: {0}, UseTab: {1}}}",
                    std::clamp(job.tabSize, 1U, 16U), job.insertSpaces ? "Never" : "ForIndentation"));
  }
  if (job.part) {
    const Text& code = *job.file->codeText();
    const auto lineOf = [&](size_t offset) {
      return code.positionOf(job.file->codeOffset(offset), ColumnUnit::Byte).line + 1;
    };
    const size_t last = job.part->end > job.part->begin ? job.part->end - 1 : job.part->begin;
    command.push_back(fmt::format("--lines={}:{}", lineOf(job.part->begin), lineOf(last)));
  }
  return command;
}

/// A line break cannot be put into such a string.
bool standsInOrdinaryStrings(const SourceFile& file) {
  const std::string_view text = file.text()->view();
  Lexer lexer(text);
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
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
  Lexer lexer(file.code());
  for (Token token = lexer.next(); token.kind != TokenKind::End; token = lexer.next()) {
    if (token.is("private") && !Lexer(lexer).next().is(":")) input[token.span.end - 1] = 'E';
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

class Run {
 public:
  Run(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done)
      : job_(std::move(job)), done_(std::move(done)), program_(findProgram()), deadline_(loop) {
    if (standsInOrdinaryStrings(*job_.file)) {
      failAfter({}, "This kernel stands in ordinary string literals, which formatting would break.");
      return;
    }
    if (program_.empty()) {
      failAfter({},
                "Formatting needs clang-format, which is not on PATH. Install it, on Debian and Ubuntu with "
                "'sudo apt install clang-format'.");
      return;
    }
    failAfter(timeLimit, fmt::format("{} did not finish in {} seconds.", program_, timeLimit.count()));
    process_.emplace(
        loop, commandFor(program_, job_),
        ChildProcess::Callbacks{std::bind_front(&Run::read, this), std::bind_front(&Run::ended, this)});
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
    if (end.kind != ProcessEnd::Kind::Exited || end.code != 0) {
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

FormatJob formatJobFor(Project& project, const std::string& path) {
  std::vector<ProgramPtr> programs = project.allProgramsFor(path);
  if (programs.empty()) programs.push_back(project.configuration().programAlone(path));
  FormatJob job;
  for (const ProgramPtr& program : programs) {
    const Unit& unit = program->unitFor(path);
    job.macros.learnFrom(*project.assemble(unit));
    // A word that is replaced with nothing must still stay apart from its neighbours, or joined to them.
    for (const auto& [word, replacement] : unit.replacements)
      job.replacements.emplace(word, trim(replacement).empty() ? "_" : replacement);
  }
  // A header may have more readers than can be looked at.
  job.macros.quotesConstants = programs.front()->unitFor(path).path != path || !project.standsAlone(path) ||
                               !project.possibleUsersOf(path).empty();
  job.file = project.load(path, job.replacements).file;
  return job;
}

Ticket format(EventLoop& loop, FormatJob job, std::function<void(Formatted)> done) {
  return std::make_shared<Run>(loop, std::move(job), std::move(done));
}

}  // namespace oclsp::assist
