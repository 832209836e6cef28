// The calls that make and build programs.
#include <algorithm>
#include <array>
#include <utility>

#include "base/os/path.hpp"
#include "lsp/host/helper/opencl_model.hpp"
#include "lsp/syntax/file_types.hpp"

namespace oclsp::host {
namespace {

/// Whether the callee is qualified as `cl::`, `cl.` or `pyopencl.`.
bool isOfBinding(const Call& call) {
  const std::string_view owner =
      call.callee.substr(0, call.nameSpan().begin - call.node.children.front().span.begin);
  return findWord(owner, "cl") != npos || contains(owner, "opencl");
}

bool holdsText(const Value* value) {
  return value->isString() || value->isList();
}

}  // namespace

bool mayBe(const Value* value, ValueKind kind) {
  return value != nullptr && (value->is(kind) || (value->is(ValueKind::Choice) &&
                                                  std::ranges::count(value->parts, kind, &Value::kind) > 0));
}

const Value* OpenClModel::call(const Call& call) {
  for (const auto kind : {&OpenClModel::useKernel, &OpenClModel::makeKernel, &OpenClModel::makeProgram,
                          &OpenClModel::useProgram}) {
    if (const Value* value = (this->*kind)(call)) return value;
  }
  return nullptr;
}

const Value* OpenClModel::fileGivenTo(const Call& call) {
  if (call.receiver != nullptr && call.receiver->is(ValueKind::File)) return call.receiver;
  const std::string name = lowercase(call.name);
  const bool reads = std::ranges::any_of(std::array{"open", "read", "load", "include", "stream"},
                                         [&](const char* word) { return contains(name, word); });
  std::vector<const Value*> given;
  if (call.receiver != nullptr) given.push_back(call.receiver);
  for (const CallArgument& argument : call.positional) given.push_back(argument.value);
  std::vector<const Value*> files;
  for (const Value* argument : given) {
    for (const Value* each : argument->alternatives()) {
      constexpr size_t longestPath = 400;
      if (each->is(ValueKind::File)) files.push_back(each);
      if (each->is(ValueKind::File) || !each->isString() || each->size > longestPath) continue;
      const FlatText flat = values_.flatten(each);
      // What comes before a folder that is not known says nothing.
      const std::string_view path = flat.text().substr(flat.text().rfind(FlatText::openMark) + 1);
      const bool isName = !extensionOf(path).empty() && path.find_first_of(" \n%") == npos;
      if (!isName || !(hasOpenClExtension(path) || reads)) continue;
      const bool isWhole =
          flat.isConstant() || (!flat.has(PieceKind::Assumed) && path.find_first_of("/\\") != npos);
      files.push_back(isWhole ? values_.make({ValueKind::File, each->span, std::string(path)})
                              : values_.unknown());
    }
    if (!files.empty() && argument->is(ValueKind::Choice) && mayBe(argument, ValueKind::Unknown))
      files.push_back(values_.unknown());
  }
  return files.empty() ? nullptr : values_.choice(files, conditions);
}

const Value* OpenClModel::newProgram(ProgramRecord record) {
  const Span span = record.call;
  programs_.push_back(std::move(record));
  return values_.make({.kind = ValueKind::Program, .span = span, .record = programs_.size() - 1});
}

void OpenClModel::addSource(ProgramRecord& program, const Value* source) {
  source->isDiscarded = source->isList();
  program.isDoubtful = program.isDoubtful || (source->isList() && source->isDoubtful);
  for (const Value* item : values_.itemsOf(source)) {
    // C++ lists each string with its length.
    const bool hasLength =
        item->is(ValueKind::List) && item->parts.size() == 2 && !item->parts[1]->isString();
    const bool isLength =
        item->is(ValueKind::Number) || item->is(ValueKind::Null) || item->name == integerHint;
    if (!isLength) program.sources.push_back(hasLength ? item->parts[0] : item);
  }
}

const Value* OpenClModel::makeProgram(const Call& call) {
  if (std::optional<ProgramRecord> snippets = programOfSnippets(values_, call)) {
    newProgram(std::move(*snippets));
    return values_.unknown();
  }
  const std::string name = replaceAll(lowercase(call.name), "_", "");
  ProgramRecord program{call.node.span};
  for (const char* origin : {"withbinary", "withil", "withbuiltin", "frombinary", "fromil", "frombuiltin"}) {
    if (contains(name, origin) && contains(lowercase(call.callee), "program")) return newProgram(program);
  }
  if (name == "builder" && (contains(call.callee, "Program") || contains(call.callee, "ProQue")))
    return newProgram(program);
  const bool isSure = name.ends_with("programwithsource") || call.name == "ComputeProgram" ||
                      (call.name == "Program" && isOfBinding(call));
  const bool isLikely = call.isOneOf("Program createProgram create_program") ||
                        name.ends_with("withsource") || name.ends_with("fromsource") ||
                        name.ends_with("fromsources");
  const auto text = std::ranges::find_if(call.positional, holdsText, &CallArgument::value);
  const Value* source = call.keywords.contains("src")   ? call.argument(0, "src")
                        : text != call.positional.end() ? text->value
                                                        : nullptr;
  if (!isSure && (!isLikely || source == nullptr)) return nullptr;
  // A declaration with no arguments makes no program.
  if (call.positional.empty() && source == nullptr) return values_.make({ValueKind::Null});

  program.isSure = isSure;
  addSource(program, source != nullptr ? source : values_.unknown());
  // OpenCL's own call says how many of the strings count.
  if (const auto count = Values::integerOf(call.argument(1));
      count > 0 && std::cmp_less(*count, program.sources.size()))
    program.sources.resize(*count);
  const bool buildsToo =
      contains(name, "build") || name == "withsource" ||
      (!call.positional.empty() && values_.module().spelling(call.positional.back().node->span) == "true");
  if (buildsToo && text != call.positional.end())
    noteBuild(program, call, text - call.positional.begin() + 1);
  return newProgram(std::move(program));
}

/// The options are the first string among the arguments, or stand where the binding has them.
void OpenClModel::noteBuild(ProgramRecord& program, const Call& call, size_t firstArgument) {
  program.isBuilt = true;
  program.isLibrary = program.isLibrary || contains(lowercase(call.name), "compile");
  const Value* options = call.argument(npos, "options");
  std::vector<const Value*> headers;
  for (size_t index = firstArgument; index < call.positional.size(); ++index) {
    const Value* value = call.argument(index);
    const std::vector<const Value*> items = values_.itemsOf(value);
    if (!items.empty() && items.front()->is(ValueKind::Program)) {
      headers = items;
    } else if (!headers.empty() && items.size() == headers.size()) {
      for (size_t at = 0; at < items.size(); ++at) {
        const std::optional<std::string> name = values_.constantText(items[at]);
        if (name && headers[at]->is(ValueKind::Program)) program.headers[*name] = headers[at]->record;
      }
      headers.clear();
    } else if (options == nullptr && std::ranges::any_of(items, &Value::isString)) {
      options = value;
    }
  }
  const bool isPython = values_.module().language == HostLanguage::Python;
  const size_t usual = call.name.starts_with("cl") ? 3 : isPython ? 0 : firstArgument + 1;
  if (options == nullptr) options = call.argument(usual);
  // C++ has `build(options)` as well as `build(devices)`.
  const bool mayBeOptions =
      call.positional.size() == firstArgument + 1 &&
      !contains(lowercase(values_.module().spelling(call.positional.back().node->span)), "dev") &&
      call.argument(firstArgument)->is(ValueKind::Unknown) && call.name == "build" &&
      values_.module().language == HostLanguage::Cpp;
  if (call.hasSpread || (options == nullptr && mayBeOptions)) options = values_.unknown();
  if (options != nullptr && !options->is(ValueKind::Null) && !options->is(ValueKind::Number))
    program.options.push_back(options);
}

const Value* OpenClModel::useProgram(const Call& call) {
  const bool isMethod = mayBe(call.receiver, ValueKind::Program);
  const Value* subject = isMethod ? call.receiver : call.argument(0);
  if (!mayBe(subject, ValueKind::Program)) return nullptr;
  const std::string name = replaceAll(lowercase(call.name), "_", "");
  const bool builds = isMethod ? name == "build" || name == "compile"
                               : name.ends_with("buildprogram") || name.ends_with("compileprogram");
  if (!isMethod && !builds) return nullptr;
  const Value* first = call.argument(0);
  if (call.name == "prog_bldr" && first != nullptr) return first;
  for (const Value* each : subject->alternatives()) {
    if (!each->is(ValueKind::Program)) continue;
    ProgramRecord& program = programs_[each->record];
    if (builds) noteBuild(program, call, isMethod ? 0 : 1);
    if (first == nullptr) continue;
    // The builders of Rust's ocl.
    const Value* file = call.isOneOf("src_file source_file") ? fileGivenTo(call) : nullptr;
    if (call.isOneOf("src source")) addSource(program, first);
    if (call.isOneOf("src_file source_file binaries il bo"))
      addSource(program, file != nullptr ? file : values_.unknown());
    if (call.isOneOf("cmplr_opt")) program.options.push_back(first);
    // Other bindings have methods of their own for options.
    const bool setsOption = contains(name, "define") || contains(name, "option") || contains(name, "include");
    if (setsOption) program.options.push_back(values_.unknown());
    if (call.isOneOf("cmplr_def") && call.positional.size() == 2) {
      const auto word = [&](const char* text) { return values_.piece({PieceKind::Replaced, {}, text}); };
      const auto argument = [&](size_t at) {
        return values_.asText(call.argument(at), call.positional[at].node->span);
      };
      program.options.push_back(values_.join({}, {word("-D"), argument(0), word("="), argument(1)}));
    }
  }
  const bool chains = values_.module().language == HostLanguage::Rust || (isMethod && builds);
  return chains ? subject : values_.unknown();
}

}  // namespace oclsp::host
