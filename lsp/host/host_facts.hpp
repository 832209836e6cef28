// What one file of host code says about kernels. `oclsp-host` finds it, and all spans are in that file.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/text.hpp"
#include "lsp/host/build_clues.hpp"
#include "lsp/host/host_language.hpp"
#include "lsp/host/quoting.hpp"

namespace oclsp {

enum class PieceKind {
  /// The bytes of its span.
  Copied,
  /// An escape, a field whose value is a constant, or text that a library adds.
  Replaced,
  /// A field that is yet to be given a value. None leaves `oclsp-host`.
  Open,
  /// A field with a value of the kind that its place needs.
  Assumed,
  /// Code that only the running host knows. It is left out.
  Unknown,
  /// What follows is one of several texts between which the host chooses.
  Branch,
  /// A statement of a template engine, such as a loop. It is left out.
  Template,
};

/// A run of a program's text with one origin.
struct StringPiece {
  PieceKind kind = PieceKind::Copied;
  Span span;
  /// What the program gets, unless it is copied.
  std::string text;
  /// For a field, the host's expression.
  std::string label;
  Quoting quoting;
  OCLSP_SERIALIZED(kind, span, text, label, quoting)

  std::string_view in(std::string_view file) const {
    return kind == PieceKind::Copied ? file.substr(span.begin, span.size()) : text;
  }
  /// Whether it is written in a literal, as text or as an escape.
  bool isLiteral() const {
    return kind == PieceKind::Copied || (kind == PieceKind::Replaced && label.empty() && span.size() > 0);
  }
  /// Whether the host may pass a driver something else here.
  bool isUncertain() const { return kind > PieceKind::Replaced; }
  /// Whether the settings can give it a value.
  bool isField() const {
    return (kind == PieceKind::Assumed || kind == PieceKind::Unknown) && !label.empty();
  }
  /// Its key under "replace" in the settings.
  std::string key() const { return "{" + label + "}"; }

  bool operator==(const StringPiece&) const = default;
};

/// A program that the host puts together from its strings.
struct HostString {
  /// In the order of the program, which need not be that of the file. A literal may occur several times.
  std::vector<StringPiece> pieces;
  /// The call that hands it to OpenCL. Without one, the host may yet add to it.
  std::optional<Span> builtAt;
  /// Code that was not followed may change the text before that call.
  bool mayDiffer = false;
  /// As far as they are known.
  std::string options;
  bool hasAllOptions = false;
  /// The macros among the options whose values are assumed.
  std::set<std::string> assumedMacros;
  /// It is compiled apart, and linked with other programs.
  bool isLibrary = false;
  /// The strings that it can include, as indexes by name.
  std::map<std::string, size_t> headers;
  OCLSP_SERIALIZED(pieces, builtAt, mayDiffer, options, hasAllOptions, assumedMacros, isLibrary, headers)

  /// The same with `word` in the place of each of the `spans`, which are in order.
  HostString withWord(std::span<const Span> spans, const std::string& word) const;

  bool operator==(const HostString&) const = default;
};

using HostStringPtr = std::shared_ptr<const HostString>;

/// One argument that the host gives a kernel.
struct HostArgument {
  Span at;
  size_t index = 0;
  /// As the host spells it, such as "cl_int". Empty if it is not known.
  std::string type;
  OCLSP_SERIALIZED(at, index, type)

  bool operator==(const HostArgument&) const = default;
};

/// A call that gives all of a kernel's arguments at once.
struct ArgumentList {
  Span at;
  size_t count = 0;
  OCLSP_SERIALIZED(at, count)

  bool operator==(const ArgumentList&) const = default;
};

/// Where the text of a program comes from.
struct ProgramSources {
  /// Indexes into `HostFacts::strings`.
  std::set<size_t> strings;
  /// As the host spells their paths.
  std::set<std::string> files;
  /// It also has text of unknown origin, or comes from a binary.
  bool hasOthers = false;
  OCLSP_SERIALIZED(strings, files, hasOthers)

  bool operator==(const ProgramSources&) const = default;
};

/// A kernel that the host asks for by name, with what the host is certain to do with it.
struct KernelMention {
  Span name;
  /// Empty if the program comes from elsewhere.
  std::optional<ProgramSources> program;
  std::vector<HostArgument> arguments;
  std::vector<ArgumentList> lists;
  /// The launches for which no arguments are set but those of `indexesSet`.
  std::vector<Span> launches;
  std::set<size_t> indexesSet;
  OCLSP_SERIALIZED(name, program, arguments, lists, launches, indexesSet)

  bool operator==(const KernelMention&) const = default;
};

struct HostFacts {
  std::vector<HostString> strings;
  std::vector<KernelMention> mentions;
  /// Of all the programs that the file makes.
  ProgramSources sources;
  /// Why some or all of the file was not read, as a clause.
  std::string problem;
  OCLSP_SERIALIZED(strings, mentions, sources, problem)

  bool operator==(const HostFacts&) const = default;
};

/// What `oclsp-host` is asked.
struct HostRequest {
  HostLanguage language = HostLanguage::None;
  TextPtr text;
  /// Set to ask for the clues in place of the facts.
  std::optional<OptionMakers> optionMakers;
  OCLSP_SERIALIZED(language, text, optionMakers)
};

struct HostReply {
  HostFacts facts;
  BuildClues clues;
  OCLSP_SERIALIZED(facts, clues)
};

/// The facts of `after`, if it differs from `before` only by plain text inside one literal of a program.
/// That spares a keystroke the parser. What depends on the code, such as an assumed value, may be outdated.
std::optional<HostFacts> afterEditInLiteral(HostFacts facts, const Text& before, const Text& after);

}  // namespace oclsp
