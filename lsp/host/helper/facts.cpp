// Decides which of a file's strings are programs, once all of them have been evaluated.
#include "lsp/host/helper/facts.hpp"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/limits.hpp"
#include "lsp/host/helper/build_scripts.hpp"
#include "lsp/host/helper/clue_flow.hpp"
#include "lsp/host/helper/formats.hpp"
#include "lsp/host/helper/holes.hpp"
#include "lsp/host/helper/interpreter.hpp"
#include "lsp/host/helper/program_text.hpp"

namespace oclsp::host {
namespace {

/// Programs that are made from the same literals with other values.
constexpr size_t mostVariants = 8;

void addTo(ProgramSources& all, const ProgramSources& more) {
  all.strings.insert(more.strings.begin(), more.strings.end());
  all.files.insert(more.files.begin(), more.files.end());
  all.hasOthers = all.hasOthers || more.hasOthers;
}

/// Keeps the options that change what a program means, with a value assumed for each macro that lacks one.
void addOptions(HostString& string, const FlatText& options, const FlatText& program) {
  const std::string_view text = options.text();
  string.hasAllOptions =
      string.hasAllOptions && !options.has(PieceKind::Branch) && !options.has(PieceKind::Unknown);
  bool takesNext = false;
  for (size_t begin = 0, end = 0; (begin = text.find_first_not_of(" \t\r\n", end)) != npos;) {
    end = std::min(text.find_first_of(" \t\r\n", begin), text.size());
    std::string word;
    bool isKnown = true;
    for (size_t at = begin; at < end; ++at) {
      const StringPiece& piece = options.pieceAt(at);
      const size_t nameBegin = takesNext ? 0 : 2;
      const size_t equals = word.find('=');
      const bool isValue = equals != npos && (takesNext || word.starts_with("-D"));
      const std::string macro =
          isValue && piece.isUncertain() ? word.substr(nameBegin, equals - nameBegin) : "";
      if (!macro.empty()) string.assumedMacros.insert(macro);
      isKnown = isKnown && (!piece.isUncertain() || isValue);
      const bool hasSuffix = text.substr(at + 1).starts_with('f');
      if (piece.kind != PieceKind::Open) word += text[at];
      if (piece.kind == PieceKind::Open && word.ends_with('='))
        word += valueForMacro(program, macro, hasSuffix ? realHint : piece.text);
    }
    if (!isKnown && takesNext) string.options.resize(string.options.size() - std::string_view("-D ").size());
    if (isKnown) string.options += word + " ";
    // oclsp passes on no option that could choose another language, or put text in front.
    string.hasAllOptions = string.hasAllOptions && isKnown && !word.starts_with("-x") && word != "-include";
    takesNext = isKnown && (word == "-D" || word == "-I");
  }
}

class FactCollector {
 public:
  FactCollector(Values& values, const OpenClModel& model)
      : values_(values), model_(model), module_(values.module()), evaluated_(values.all().size()) {}

  HostFacts collect() && {
    for (const ProgramRecord& program : model_.programs())
      addTo(facts_.sources, sources_.emplace_back(addBuilt(program)));
    for (size_t index = 0; index < sources_.size(); ++index)
      addHeaders(model_.programs()[index], sources_[index]);
    addUnbuilt();
    for (const KernelRecord& kernel : model_.kernels()) addMention(kernel);
    return std::move(facts_);
  }

 private:
  /// The strings that the program may be made of.
  std::vector<const Value*> textsOf(const ProgramRecord& program) {
    if (program.sources.size() == 1) return program.sources.front()->alternatives();
    std::vector<const Value*> parts;
    parts.reserve(program.sources.size());
    for (const Value* part : program.sources) {
      parts.push_back(part->isString() ? values_.asText(part, part->span)
                                       : values_.piece({PieceKind::Unknown, program.call}));
    }
    return {program.sources.empty() ? values_.unknown() : values_.join(program.call, std::move(parts))};
  }

  ProgramSources addBuilt(const ProgramRecord& program) {
    ProgramSources sources;
    for (const Value* text : textsOf(program)) {
      sources.files.merge(values_.filesIn(text));
      if (text->is(ValueKind::File)) continue;
      const Value* opened = text->isString() ? withFieldsOpened(values_, text, true) : nullptr;
      const FlatText flat = opened != nullptr ? values_.flatten(opened) : FlatText(module_.text);
      const ProgramText found = examineText(flat.text());
      HostString string{.pieces = withHolesFilled(flat),
                        .builtAt = program.call,
                        .mayDiffer = program.isDoubtful || text->isDoubtful,
                        .hasAllOptions = program.isBuilt && !program.isDoubtful && !text->isDoubtful &&
                                         !setsOptionsInEnvironment_,
                        .isLibrary = program.isLibrary};
      const auto unknowns = std::ranges::count_if(string.pieces, [](const StringPiece& piece) {
        return piece.kind == PieceKind::Unknown || piece.kind == PieceKind::Template;
      });
      const auto filesRead = std::ranges::count(flat.pieces(), codeHint, &StringPiece::text);
      sources.hasOthers = sources.hasOthers || opened == nullptr || string.mayDiffer || unknowns > filesRead;
      const bool isWhole = program.isSure && unknowns == 0 && flat.text().find_first_of("(;") != npos;
      if (!holdsForcedLiteral(flat) &&
          (found.kernels.empty() ? !isWhole : found.isForeign && !program.isSure))
        continue;
      built_.push_back(text);
      for (const size_t at : found.kernels) builtKernels_.insert(flat.spanInFile({at, at + 1}).begin);
      for (const Value* options : program.options) {
        addOptions(string, optionsIn(options), flat);
        string.hasAllOptions = string.hasAllOptions && !options->isDoubtful;
      }
      if (!string.hasAllOptions) addLooseMacros(string, flat);
      sources.strings.insert(add(std::move(string)));
    }
    return sources;
  }

  FlatText optionsIn(const Value* stringOrList) {
    FlatText all(module_.text);
    for (const Value* item : values_.itemsOf(stringOrList)) {
      all.add(values_.flatten(item));
      all.add(StringPiece{PieceKind::Replaced, {}, " "});
    }
    return all;
  }

  void addHeaders(const ProgramRecord& program, const ProgramSources& sources) {
    for (const auto& [name, header] : program.headers) {
      if (sources_[header].strings.empty()) continue;
      for (const size_t index : sources.strings)
        facts_.strings[index].headers[name] = *sources_[header].strings.begin();
    }
  }

  /// Where the options are out of sight, any `-D` in the file may be among them.
  void addLooseMacros(HostString& string, const FlatText& program) {
    if (!looseOptions_) {
      looseOptions_.emplace();
      for (const Value* value : values_.outermostStrings(evaluated_)) {
        constexpr size_t longestOptions = 4096;
        const FlatText flat = value->size < longestOptions ? values_.flatten(value) : FlatText(module_.text);
        if (trim(flat.text()).starts_with('-') && contains(flat.text(), "-D")) looseOptions_->push_back(flat);
      }
    }
    HostString loose;
    for (const FlatText& options : *looseOptions_) addOptions(loose, options, program);
    const std::string joined = replaceAll(loose.options, "-D ", "-D");
    for (const std::string_view word : split(joined, ' ')) {
      const size_t equals = word.find('=');
      const std::string macro(word.starts_with("-D") && equals != npos ? word.substr(2, equals - 2) : "");
      if (macro.empty() || findWord(program.text(), macro) == npos ||
          contains(program.text(), "define " + macro) || contains(string.options, macro + "="))
        continue;
      string.options.append(word).append(" ");
      string.assumedMacros.insert(macro);
    }
  }

  /// A string that defines a kernel is a program, even if it is built elsewhere.
  void addUnbuilt() {
    std::vector<const Value*> pending = values_.outermostStrings(evaluated_);
    for (size_t serial = 0; serial < evaluated_; ++serial) {
      if (const Value* lines = programInLines(values_.all()[serial])) pending.push_back(lines);
    }
    std::set<const Value*> seen(built_.begin(), built_.end());
    std::set<size_t> inLines;
    while (!pending.empty()) {
      const Value* value = pending.back();
      pending.pop_back();
      if (!seen.insert(value).second || !(value->is(ValueKind::Text) || value->is(ValueKind::Joined)))
        continue;
      constexpr size_t shortestProgram = 12;
      if (value->size < shortestProgram) continue;
      const FlatText written = values_.flatten(value);
      const bool isForced = holdsForcedLiteral(written);
      if (!isForced && !contains(written.text(), "kernel")) continue;
      const FlatText flat = values_.flatten(withFieldsOpened(values_, value, false));
      const ProgramText found = examineText(flat.text());
      std::set<size_t> kernels;
      for (const size_t at : found.kernels) kernels.insert(flat.spanInFile({at, at + 1}).begin);
      const bool isBuilt = !kernels.empty() && (std::ranges::includes(builtKernels_, kernels) ||
                                                std::ranges::includes(inLines, kernels));
      if (!isForced && !isBuilt && found.isForeign && value->is(ValueKind::Joined))
        pending.insert(pending.end(), value->parts.begin(), value->parts.end());
      if (isBuilt || (!isForced && (kernels.empty() || found.isForeign || !contains(flat.text(), "{"))))
        continue;
      if (value->serial >= evaluated_) inLines.merge(kernels);
      HostString string{withHolesFilled(flat)};
      addLooseMacros(string, flat);
      facts_.sources.strings.insert(add(std::move(string)));
    }
  }

  /// The text of a list in which no one item holds a whole kernel, or else null.
  const Value* programInLines(const Value& list) {
    if (!list.is(ValueKind::List) || list.isDiscarded || list.size < 2) return nullptr;
    std::vector<const Value*> parts;
    std::vector<size_t> openEnds;
    bool endsLines = false;
    bool hasKernel = false;
    for (const Value* item : list.parts) {
      if (item->is(ValueKind::Null)) continue;
      if (!item->isString()) return nullptr;
      const FlatText flat = values_.flatten(item);
      if (contains(flat.text(), "kernel")) {
        const ProgramText found = examineText(flat.text());
        if (!found.kernels.empty() && found.hasWholeBodies) return nullptr;
        hasKernel = true;
      }
      parts.push_back(values_.asText(item, item->span));
      // Where the other items end their lines, the host is likely to put something behind one that does not.
      endsLines = endsLines || contains(flat.text(), "\n");
      if (!flat.text().ends_with('\n')) openEnds.push_back(parts.size() - 1);
    }
    if (!hasKernel) return nullptr;
    for (const size_t index : openEnds) {
      const Span end{parts[index]->span.end, parts[index]->span.end};
      const bool isGap = endsLines && index + 1 < parts.size();
      const Value* behind =
          values_.piece({isGap ? PieceKind::Unknown : PieceKind::Replaced, end, isGap ? "" : "\n"});
      parts[index] = values_.join(parts[index]->span, {parts[index], behind});
    }
    return values_.join(list.span, std::move(parts));
  }

  bool holdsForcedLiteral(const FlatText& string) const {
    return std::ranges::any_of(
        string.pieces(), [&](const StringPiece& piece) { return module_.forced.contains(piece.span.begin); });
  }

  size_t add(HostString string) {
    // The host's preprocessor may put its own macros into a stringified program.
    string.hasAllOptions = string.hasAllOptions && !module_.expandsMacros;
    std::vector<Span> literals;
    for (const StringPiece& piece : string.pieces) {
      if (piece.kind == PieceKind::Copied) literals.push_back(piece.span);
    }
    std::vector<size_t>& variants = variants_[literals];
    for (const size_t index : variants) {
      const HostString& known = facts_.strings[index];
      if (known.pieces == string.pieces && known.options == string.options) return index;
    }
    if (variants.size() == mostVariants) return variants.front();
    if (facts_.strings.size() == limits::hostPrograms) {
      facts_.problem = fmt::format("it holds more than the limit of {} programs", limits::hostPrograms);
      return facts_.strings.size() - 1;
    }
    facts_.strings.push_back(std::move(string));
    return variants.emplace_back(facts_.strings.size() - 1);
  }

  void addMention(const KernelRecord& kernel) {
    if (kernel.mention.name.size() == 0) return;
    KernelMention mention = kernel.mention;
    if (kernel.hasEscaped || module_.hidesArguments || mention.indexesSet.empty()) mention.launches.clear();
    ProgramSources sources;
    for (const Value* program : kernel.program->alternatives()) {
      if (program->is(ValueKind::Program)) addTo(sources, sources_[program->record]);
      if (program->is(ValueKind::File)) sources.files.insert(program->name);
      sources.hasOthers =
          sources.hasOthers || !(program->is(ValueKind::Program) || program->is(ValueKind::File));
    }
    sources.hasOthers = sources.hasOthers || probesForKernels_;
    if (mayBe(kernel.program, ValueKind::Program) || mayBe(kernel.program, ValueKind::File))
      mention.program = sources;
    facts_.mentions.push_back(std::move(mention));
  }

  Values& values_;
  const OpenClModel& model_;
  const Module& module_;
  /// How many values the host's own code made.
  size_t evaluated_;
  bool setsOptionsInEnvironment_ =
      contains(module_.text, "_BUILD_OPTIONS\"") || contains(module_.text, "_BUILD_OPTIONS'");
  /// The host expects that a program may lack a kernel.
  bool probesForKernels_ =
      contains(module_.text, "hasattr(") || contains(module_.text, "except AttributeError");
  HostFacts facts_;
  /// For each of the model's programs.
  std::vector<ProgramSources> sources_;
  std::vector<const Value*> built_;
  /// Where the heads of their kernels are written.
  std::set<size_t> builtKernels_;
  std::map<std::vector<Span>, std::vector<size_t>> variants_;
  std::optional<std::vector<FlatText>> looseOptions_;
};

}  // namespace

HostFacts readHost(HostLanguage language, std::string_view text) try {
  if (text.empty()) return {};
  if (text.size() > limits::hostBytes)
    return {.problem = "it is larger than the limit of " + readableBytes(limits::hostBytes)};
  const Module module = parseModule(language, text);
  Values values(module);
  OpenClModel model(values);
  Interpreter(values, model).run();
  HostFacts facts = FactCollector(values, model).collect();
  if (module.isTooDeep)
    facts.problem = fmt::format("its code is nested more than {} levels deep", limits::hostDepth);
  return facts;
} catch (const TooMuchWork& error) {
  return {.problem = error.what()};
}

BuildClues readClues(HostLanguage language, std::string_view text, const OptionMakers& makers) try {
  if (text.empty() || text.size() > limits::hostBytes) return {};
  const Module module =
      language == HostLanguage::BuildScript ? parseBuildScript(text) : parseModule(language, text);
  Values values(module);
  OpenClModel model(values);
  Interpreter(values, model).run();
  return followClues(module, optionCluesIn(values), makers);
} catch (const TooMuchWork&) {
  return {};
}

}  // namespace oclsp::host
