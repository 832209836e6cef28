#include "lsp/record/diagnose/source_defects.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp {
namespace {

/// As a C literal would have them.
std::string shownBytes(std::string_view bytes) {
  constexpr size_t most = 24;
  std::string shown;
  for (const char c : bytes.substr(0, most))
    shown += c >= ' ' && c <= '~' ? std::string(1, c)
             : c == '\n'          ? "\\n"
                                  : fmt::format("\\x{:02X}", static_cast<uint8_t>(c));
  return fmt::format("\"{}\"{}", shown, bytes.size() > most ? "..." : "");
}

bool hasBinaryBytes(std::string_view text) {
  return contains(text, "\uFFFD") || std::ranges::any_of(text, [](char c) {
           return (static_cast<unsigned char>(c) < ' ' && !isSpace(c)) || c == '\x7F';
         });
}

class DefectSearch {
 public:
  DefectSearch(const HostUnit& unit, const GivenText& given, std::string_view wantedKernel)
      : bytes_(unit.source),
        isCounted_(unit.origin && unit.origin->isCounted),
        given_(given),
        tokens_(given.file->tokens().all()),
        wanted_(wantedKernel) {
    for (traced_ = tokens_.size(); traced_ > 0 && !given.origins[traced_ - 1];) --traced_;
  }

  std::optional<SourceDefect> run() const {
    if (const std::string cause = noProgram(); !cause.empty()) return SourceDefect{cause};
    if (auto defect = cutShort()) return defect;
    return wanted_.empty() ? garbage() : std::nullopt;
  }

 private:
  std::string noProgram() const {
    const std::string_view text = trim(bytes_.substr(0, bytes_.find('\0')));
    if (bytes_.starts_with("\xFF\xFE") || bytes_.starts_with("\xFE\xFF"))
      return "the source is UTF-16, which no driver reads. Save the file as UTF-8";
    if (text.empty())
      return "the source is empty. If the host reads it from a file, check that the file was found and read";
    if (hasKernelExtension(text) && text.find_first_of("\n;{") == npos)
      return fmt::format("the source is the name '{}'. Pass the text of that file, not its name",
                         oneLine(text));
    if (!wanted_.empty() && lacksLineBreakBefore(wanted_)) {
      return "the source has it in a // comment or a directive, which runs on for want of a line break. End "
             "each "
             "line of the source with \\n";
    }
    const bool hasBody = contains(text, "{") || contains(text, "#include");
    if (!isCounted_ || hasBody || tokens_.size() > sizeof(void*) || traced_ > 0) return "";
    return fmt::format(
        "the source is cut short after {}, {}. {}", counted(bytes_.size(), "byte"), shownBytes(bytes_),
        bytes_.size() == sizeof(void*) ? "That is the size of a pointer: use strlen, not sizeof"
                                       : "Check the length that the host gives with it");
  }

  /// Whether a function of that name, with its body, is on the line of a comment or a directive.
  bool lacksLineBreakBefore(std::string_view name) const {
    const TokenBuffer& tokens = given_.file->tokens();
    const std::string_view text = tokens.text();
    const size_t at = findWord(text, name);
    if (at == npos) return false;
    const Span* comment = tokens.commentAt(at);
    const Directive* directive = tokens.directiveAt(at);
    const bool isSwallowed =
        comment != nullptr ? text.substr(comment->begin).starts_with("//") : directive != nullptr;
    return isSwallowed && !contains(trim(text.substr(at)), "\n") && contains(text.substr(at), "}");
  }

  /// The user's text in which the source ends, and those of its tokens that the source lacks.
  std::pair<const SourceFile*, TokenRange> lastOrigin() const {
    const std::optional<TokenOrigin> last = traced_ > 0 ? given_.origins[traced_ - 1] : std::nullopt;
    if (!last) return {};
    const SourceFile* origin = given_.candidates.at(last->candidate).get();
    // Host code that is not known to be a string goes on in any case.
    if (!origin->id().isRegion() && !hasOpenClExtension(origin->id().name())) return {};
    return {origin, origin->tokens().all().dropFront(last->token + 1)};
  }

  std::optional<SourceDefect> cutShort() const {
    const auto [origin, rest] = lastOrigin();
    // The cut may leave a part of a token.
    const bool endsThere =
        traced_ == tokens_.size() ||
        (traced_ + 1 == tokens_.size() && rest.front().spelling.starts_with(tokens_.back().spelling));
    if (origin == nullptr || rest.empty() || !endsThere) return std::nullopt;
    const TokenRef last = tokens_.back();
    const bool isComplete = (last.isAnyOf({"}", ";"}) || last.inDirective()) && !last.enclosing() &&
                            given_.file->tokens().branchAround(last.span.end) == nullptr;
    if (wanted_.empty() ? isComplete : !rest.hasAnyOf({wanted_})) return std::nullopt;
    const Location at = origin->locate(rest.front().span);
    return SourceDefect{
        fmt::format(
            "the source is cut short: its {} end at {}, before the text does. Check the length and the "
            "count of strings that the host gives",
            counted(bytes_.size(), "byte"), at.fileAndLine()),
        0, Note{at, "the driver got nothing from here on"}};
  }

  std::optional<SourceDefect> garbage() const {
    const auto [origin, rest] = lastOrigin();
    const bool endIsKnown = origin != nullptr && rest.empty();
    const std::string_view text = given_.file->text()->view();
    size_t end = endIsKnown ? tokens_[traced_ - 1].span.end : endOfLastKernel();
    if (end == 0) return std::nullopt;
    const TokenRange tail = given_.file->tokens().in({end, text.size()});
    if (tail.empty()) return std::nullopt;
    const bool isBinary = std::ranges::any_of(tail, [&](const TokenRef& token) {
      return hasBinaryBytes(token.spelling) ||
             contains(text.substr(token.span.begin - 1, 1), std::string_view("\0", 1));
    });
    const bool isNoCode =
        !tail.hasAnyOf({";", "#", "}", ")"}) || std::ranges::any_of(tail, [](const TokenRef& token) {
          return token.closesBracket() && !token.partner();
        });
    if (!isBinary && !(endIsKnown && isNoCode)) return std::nullopt;
    end = tail.front().span.begin;
    const std::string shown = replaceAll(text.substr(end), "\uFFFD", "?");
    return SourceDefect{
        fmt::format(
            "the source is followed by garbage, {}. {}", shownBytes(shown),
            isCounted_
                ? "The length that the host gives is greater than that of the text"
                : "The host gives no length, so the text must end in a NUL. Add one, or give the length"),
        end};
  }

  /// Of the last kernel. Zero if there is none.
  size_t endOfLastKernel() const {
    const std::vector<FunctionShape>& functions = given_.file->outline().functions;
    const auto last = std::find_if(functions.rbegin(), functions.rend(), [](const FunctionShape& function) {
      return function.isKernel && function.body.size() > 0;
    });
    // If the user's own text has those bytes, the compiler's errors are about that.
    return last == functions.rend() || traced_ == tokens_.size() ? 0 : last->extent.end;
  }

  std::string_view bytes_;
  bool isCounted_;
  const GivenText& given_;
  TokenRange tokens_;
  std::string_view wanted_;
  /// The number of tokens up to the last that has an origin.
  size_t traced_ = 0;
};

}  // namespace

std::optional<SourceDefect> defectOf(const HostUnit& unit, const GivenText& given,
                                     std::string_view wantedKernel) {
  return DefectSearch(unit, given, wantedKernel).run();
}

}  // namespace oclsp
