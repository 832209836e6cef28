#include "lsp/host/helper/build_scripts.hpp"

#include <algorithm>
#include <utility>

#include "base/strings.hpp"
#include "lsp/host/helper/lowering.hpp"

namespace oclsp::host {
namespace {

/// What `$<` and `$^` are called.
constexpr std::string_view prerequisites = "<";
constexpr std::string_view wildcardCall = "$(wildcard ";

class ScriptReader {
 public:
  explicit ScriptReader(std::string_view text) : module_{HostLanguage::BuildScript, text}, text_(text) {}

  Module read() && {
    while (at_ < text_.size()) {
      const bool isRecipe = text_[at_] == '\t';
      const std::vector<Span> words = wordsOfStatement();
      if (!words.empty()) addStatement(words, isRecipe);
    }
    return std::move(module_);
  }

 private:
  std::string_view spelling(Span span) const { return module_.spelling(span); }

  /// A statement ends with its line, unless a backslash or an open parenthesis carries it on.
  std::vector<Span> wordsOfStatement() {
    std::vector<Span> words;
    for (size_t depth = 0; at_ < text_.size();) {
      const char c = text_[at_];
      if (c == '\n' && depth == 0) return ++at_, words;
      if (c == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (c == '\\' && at_ + 1 < text_.size() && isSpace(text_[at_ + 1])) {
        at_ += text_.substr(at_ + 1).starts_with("\r\n") ? 3 : 2;
      } else if (text_.substr(at_).starts_with(wildcardCall)) {
        at_ += wildcardCall.size();
        ++depth;
      } else if (isSpace(c) || contains("();\"", {&c, 1})) {
        depth = c == '(' ? depth + 1 : c == ')' && depth > 0 ? depth - 1 : depth;
        ++at_;
      } else {
        words.push_back(nextWord(words.empty()));
      }
    }
    return words;
  }

  /// The sign of an assignment or a rule is a word by itself.
  Span nextWord(bool isFirst) {
    const size_t begin = at_;
    const size_t sign = std::min(text_.find_first_not_of(":+?=", at_), text_.size());
    if (sign > begin) return {begin, at_ = sign};
    for (; at_ < text_.size() && !isSpace(text_[at_]) &&
           !contains(isFirst ? "();:+?=" : "();", text_.substr(at_, 1));
         ++at_) {
      // A variable, and a value in quotes, may hold any sign.
      const std::string_view rest = text_.substr(at_);
      const char* closers = rest.starts_with("$(") ? ")\n"
                            : rest.starts_with("=\"") || rest.starts_with("=\\\"") || rest.starts_with("='")
                                ? "\n"
                                : "";
      if (*closers == ')') at_ = std::min(text_.find_first_of(closers, at_), text_.size() - 1);
      if (*closers == '\n') {
        const std::string_view line = rest.substr(0, rest.find('\n'));
        at_ += line.find_last_of("\"'");
      }
    }
    return {begin, at_};
  }

  Node literal(Span span) const {
    Node node{Form::Literal, span};
    node.pieces.push_back({PieceKind::Copied, span});
    return node;
  }

  Node lower(Span word) const {
    const std::string_view text = spelling(word);
    if (text == "$<" || text == "$^") return {Form::Name, word, prerequisites};
    const bool isVariable =
        text.starts_with('$') && text.size() > 3 && text.find_first_of(")}") + 1 == text.size();
    if (isVariable) return {Form::Name, word, text.substr(2, text.size() - 3)};
    return literal({word.begin, word.end - (text.ends_with('"') && !contains(text, "=") ? 1 : 0)});
  }

  Node lowerAll(std::span<const Span> words, Form form) const {
    Node all{form, words.empty() ? Span() : Span{words.front().begin, words.back().end}};
    for (size_t index = 0; index < words.size(); ++index) {
      const bool takesNext = spelling(words[index]) == "-D" && index + 1 < words.size();
      const size_t begin = words[index].begin;
      all.children.push_back(takesNext ? literal({begin, words[++index].end}) : lower(words[index]));
    }
    return all;
  }

  void addAssignment(std::string_view name, std::string_view sign, std::span<const Span> values, Span at) {
    Node value = lowerAll(values, Form::Other);
    // What is named after OpenCL may reach the host through a file that is made from a template.
    const std::string words = replaceAll(lowercase(name), "_", " ");
    if (std::ranges::any_of(split("cl ocl clflags kernel", ' '),
                            [&](std::string_view word) { return isAmong(word, words); }))
      addCall("build", lowerAll(values, Form::Other));
    // A list of files is no join, so `+=` is spelled out.
    if (sign == "+=") value.children.insert(value.children.begin(), {Form::Name, at, name});
    module_.root.children.push_back(
        nodeOf(Form::Assign, at, "=", Node{Form::Name, at, name}, std::move(value)));
  }

  void addCall(std::string_view name, Node argument) {
    const Span at = argument.span;
    module_.root.children.push_back(
        nodeOf(Form::Call, at, "", Node{Form::Name, at, name}, std::move(argument)));
  }

  void addStatement(std::span<const Span> words, bool isRecipe) {
    const auto word = [&](size_t index) { return index < words.size() ? spelling(words[index]) : ""; };
    addQuotedOptions(words);
    if (!isRecipe && word(1).ends_with('='))
      return addAssignment(word(0), word(1), words.subspan(2), words[0]);
    if (!isRecipe && word(1) == ":") return addAssignment(prerequisites, "=", words.subspan(2), words[0]);
    if (lowercase(word(0)) == "set" && words.size() > 1)
      return addAssignment(word(1), "=", words.subspan(2), words[0]);
    if (lowercase(word(0)) == "foreach" && words.size() > 1)
      return addAssignment(word(1), "=", words.subspan(2), words[0]);
    if (word(1).starts_with("GLOB") && words.size() > 2)
      return addAssignment(word(2), "=", words.subspan(3), words[0]);
    if (word(1) == "APPEND" && words.size() > 2)
      return addAssignment(word(2), "+=", words.subspan(3), words[0]);
    // The options of the host's own compiler do not reach a kernel.
    const auto isHostSource = [&](Span each) {
      return isCOrCpp(hostLanguageOf(spelling(each))) && !contains(spelling(each), ".h");
    };
    const auto cat = std::ranges::find(words, "cat", [&](Span each) { return spelling(each); });
    if (cat != words.end()) {
      const auto end =
          std::find_if(cat, words.end(), [&](Span each) { return spelling(each).find_first_of(">|") == 0; });
      addCall("cat", lowerAll({cat + 1, end}, Form::Other));
    }
    if (std::ranges::none_of(words, isHostSource)) addCall("run", lowerAll(words, Form::Other));
  }

  /// As in `-DKERNEL_OPTIONS="-DTILE=16"`, which the host is to pass on.
  void addQuotedOptions(std::span<const Span> words) {
    for (const Span word : words) {
      const std::string_view text = spelling(word);
      const size_t begin = text.find_first_not_of("=\\\"' ", text.find('='));
      if (begin == npos || !text.substr(begin).starts_with('-') || text[begin - 1] == '=') continue;
      addCall("build", literal({word.begin + begin, word.begin + text.find_last_not_of("\\\"'") + 1}));
    }
  }

  Module module_;
  std::string_view text_;
  size_t at_ = 0;
};

}  // namespace

Module parseBuildScript(std::string_view text) {
  return ScriptReader(text).read();
}

}  // namespace oclsp::host
