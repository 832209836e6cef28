// The calls that make kernels, set their arguments and launch them.
#include <algorithm>
#include <utility>

#include "lsp/host/helper/opencl_model.hpp"
#include "lsp/syntax/token_buffer.hpp"

namespace oclsp::host {
namespace {

/// The attributes of PyOpenCL's Program that are no kernels.
constexpr std::string_view programAttributes =
    "build compile get_info get_build_info all_kernels binaries binary_sizes context devices kernel_names "
    "num_devices num_kernels reference_count source il int_ptr set_specialization_constant "
    "scope_global_ctors_present scope_global_dtors_present";

constexpr std::string_view numpyTypes =
    "int8 int16 int32 int64 uint8 uint16 uint32 uint64 float16 float32 float64";

/// How many arguments a template has, as in `cl::KernelFunctor<cl::Buffer, int>`. Empty for a pack.
std::optional<size_t> templateArgumentsIn(std::string_view type) {
  if (!contains(type, "<") || contains(type, "...")) return std::nullopt;
  const TokenBuffer tokens(type);
  size_t count = 0;
  int depth = 0;
  for (const TokenRef token : tokens.all()) {
    if (depth == 1 && (token.is(",") || (count == 0 && !token.is(">")))) ++count;
    depth += token.is("<") ? 1 : token.is(">") ? -1 : token.is(">>") ? -2 : 0;
  }
  return count;
}

}  // namespace

void OpenClModel::escape(const Value* value) {
  if (!mayBe(value, ValueKind::Kernel)) return;
  for (const Value* each : value->alternatives()) {
    if (each->is(ValueKind::Kernel)) kernels_[each->record].hasEscaped = true;
  }
}

const Value* OpenClModel::member(const Node& node, const Value* object) {
  const std::string_view owner = node.children.front().name;
  if (owner == "Sizeof" || (isAmong(owner, "np numpy") && isAmong(node.name, numpyTypes)))
    return values_.make({ValueKind::Type, node.span, std::string(node.name)});
  const bool isKernel = values_.module().language == HostLanguage::Python &&
                        mayBe(object, ValueKind::Program) && !node.name.starts_with('_') &&
                        !node.name.empty() && findWord(programAttributes, node.name) == npos;
  return isKernel ? newKernel(object, Span{node.span.end - node.name.size(), node.span.end}) : nullptr;
}

const Value* OpenClModel::newKernel(const Value* program, std::optional<Span> name) {
  kernels_.push_back({{name.value_or(Span())}, program});
  return values_.make(
      {.kind = ValueKind::Kernel, .span = name.value_or(Span()), .record = kernels_.size() - 1});
}

/// Where the string is written, if it is one literal that holds a name.
std::optional<Span> OpenClModel::nameIn(const Value* string) {
  if (string == nullptr || !string->is(ValueKind::Text) || string->pieces.size() != 1) return std::nullopt;
  const StringPiece& piece = string->pieces.front();
  const bool isName = piece.kind == PieceKind::Copied &&
                      std::ranges::all_of(piece.in(values_.module().text), isIdentifierChar);
  return isName ? std::optional(piece.span) : std::nullopt;
}

const Value* OpenClModel::makeKernel(const Call& call) {
  if (call.function->is(ValueKind::Type)) return call.function;
  if (call.name == "builder" && contains(call.callee, "Kernel::") &&
      values_.module().language == HostLanguage::Rust) {
    const Value* kernel = newKernel(values_.unknown(), std::nullopt);
    kernels_.back().argumentsAdded = 0;
    return kernel;
  }
  if (contains(call.callee, "ExecuteKernel::") && call.positional.size() == 1 &&
      call.argument(0)->is(ValueKind::Kernel)) {
    const KernelRecord& launched = kernels_[call.argument(0)->record];
    const Value* kernel = newKernel(launched.program, launched.mention.name);
    kernels_.back().argumentsAdded = 0;
    return kernel;
  }
  const bool isMethod = call.positional.size() == 1 || mayBe(call.receiver, ValueKind::Program);
  const Value* program = isMethod ? call.receiver : call.argument(0);
  const Value* name = call.argument(isMethod ? 0 : 1, "name");
  const bool isFunctor = call.isOneOf("make_kernel KernelFunctor");
  const bool isSure = call.isOneOf("clCreateKernel kernel_builder") ||
                      ((isFunctor || call.name == "Kernel") &&
                       (call.callee.starts_with("cl::") || call.callee.starts_with("cl.")));
  const bool isLikely =
      isFunctor ||
      call.isOneOf("Kernel kernel CreateKernel createKernel createCLKernel create_kernel emplace_back") ||
      (call.name == "getattr" && call.positional.size() == 2) ||
      (call.name == "create" && contains(call.callee, "Kernel"));
  if (!isSure && !(isLikely && mayBe(program, ValueKind::Program))) return nullptr;
  if (name == nullptr) return call.positional.empty() ? values_.make({ValueKind::Null}) : nullptr;

  std::vector<const Value*> kernels;
  for (const Value* each : name->alternatives()) {
    const std::optional<Span> span = nameIn(each);
    kernels.push_back(span ? newKernel(program != nullptr ? program : values_.unknown(), span)
                      : each->is(ValueKind::Kernel) ? each
                                                    : values_.unknown());
    if (span && call.name == "kernel_builder") kernels_.back().argumentsAdded = 0;
  }
  const Value* kernel = values_.choice(kernels, conditions);
  if (call.name == "emplace_back") escape(kernel);
  if (const std::optional<size_t> count = isFunctor ? templateArgumentsIn(call.callee) : std::nullopt)
    noteList(kernel, call.node.children.front().span, std::vector<CallArgument>(*count), false);
  return kernel;
}

void OpenClModel::forEachKernel(const Value* value, const std::function<void(KernelRecord&, bool)>& note) {
  const bool isChoice = value->is(ValueKind::Choice);
  // A condition may single out one of several kernels, or one of several callers.
  const bool isSure =
      isChoice ? conditions <= value->conditions && !isOneCallOfMany : conditions == 0 || !isOneCallOfMany;
  for (const Value* each : value->alternatives()) {
    if (!each->is(ValueKind::Kernel)) continue;
    KernelRecord& kernel = kernels_[each->record];
    kernel.wasSingledOut = kernel.wasSingledOut || (isChoice && !isSure);
    note(kernel, isSure && !(isChoice && (kernel.wasSingledOut || mayBe(value, ValueKind::Unknown))));
  }
}

void OpenClModel::noteArgument(const Value* kernel, const Call& call, size_t indexAt) {
  const int64_t index = Values::integerOf(call.argument(indexAt)).value_or(-1);
  // Code that was not parsed may step a counter.
  if (index < 0 || (values_.module().hidesArguments && call.positional[indexAt].node->form != Form::Number))
    return escape(kernel);
  const Value* size = call.argument(indexAt + 1);
  const bool hasType = size != nullptr && size->is(ValueKind::Type);
  const Span at{call.positional[indexAt].node->span.begin,
                call.positional[indexAt + (hasType ? 1 : 0)].node->span.end};
  forEachKernel(kernel, [&](KernelRecord& record, bool isSure) {
    record.mention.indexesSet.insert(index);
    if (isSure)
      record.mention.arguments.push_back({at, static_cast<size_t>(index), hasType ? size->name : ""});
  });
}

void OpenClModel::noteList(const Value* kernel, Span at, const std::vector<CallArgument>& arguments,
                           bool hasTypes) {
  forEachKernel(kernel, [&](KernelRecord& record, bool isSure) {
    record.hasEscaped = true;
    if (!isSure) return;
    record.mention.lists.push_back({at, arguments.size()});
    for (size_t index = 0; hasTypes && index < arguments.size(); ++index) {
      const auto& [node, value] = arguments[index];
      if (value->is(ValueKind::Type)) record.mention.arguments.push_back({node->span, index, value->name});
    }
  });
}

/// A step in a chain such as `kernel_builder("add").arg(&a).build()`.
const Value* OpenClModel::buildKernel(const Call& call, KernelRecord& kernel) {
  if (call.name == "name") kernel.mention.name = nameIn(call.argument(0)).value_or(Span());
  if (call.name == "program" && call.argument(0) != nullptr) kernel.program = call.argument(0);
  // A builder in a variable may get its arguments in a loop, or under a condition.
  if (call.node.children.front().children.front().form != Form::Call) kernel.hasEscaped = true;
  if (call.name.starts_with("arg") || call.name.starts_with("set_arg")) ++*kernel.argumentsAdded;
  if (!call.isOneOf("build enqueue_nd_range")) return call.receiver;
  if (!kernel.hasEscaped)
    noteList(call.receiver, call.nameSpan(), std::vector<CallArgument>(*kernel.argumentsAdded), false);
  kernel.argumentsAdded.reset();
  return call.receiver;
}

const Value* OpenClModel::useKernel(const Call& call) {
  const std::string_view text = values_.module().text;
  const bool isPython = values_.module().language == HostLanguage::Python;
  if (isPython && mayBe(call.function, ValueKind::Kernel)) {
    constexpr int64_t leading = 3;
    // PyOpenCL converts the arguments of a kernel that was told their types.
    const bool converts = contains(text, "set_scalar_arg_dtypes") || contains(text, "set_arg_types");
    if (!call.hasSpread && std::cmp_greater_equal(call.positional.size(), leading))
      noteList(call.function, call.nameSpan(), {call.positional.begin() + leading, call.positional.end()},
               !converts);
    escape(call.function);
    return values_.unknown();
  }
  // In C++, `kernel()` and `program()` give the handle.
  if (call.positional.empty() &&
      (mayBe(call.function, ValueKind::Kernel) || mayBe(call.function, ValueKind::Program)))
    return call.function;
  const bool isMethod = mayBe(call.receiver, ValueKind::Kernel);
  const auto passed = std::ranges::find_if(
      call.positional, [](const CallArgument& each) { return mayBe(each.value, ValueKind::Kernel); });
  if (!isMethod && passed == call.positional.end()) return nullptr;
  const Value* kernel = isMethod ? call.receiver : passed->value;
  if (isMethod && kernel->is(ValueKind::Kernel) && kernels_[kernel->record].argumentsAdded)
    return buildKernel(call, kernels_[kernel->record]);

  const std::string name = replaceAll(lowercase(call.name), "_", "");
  if (isMethod
          ? name == "setarg" || (name.starts_with("set") && name.ends_with("argument"))
          : contains(name, "setkernelarg") && !contains(name, "args") && passed == call.positional.begin()) {
    noteArgument(kernel, call, isMethod ? 0 : 1);
  } else if (isMethod && isPython && name == "setargs" && !call.hasSpread) {
    noteList(kernel, call.nameSpan(), call.positional, !contains(text, "set_scalar_arg_dtypes"));
  } else if (isMethod && name == "setscalarargdtypes" && call.positional.size() == 1 &&
             call.positional[0].node->form == Form::List) {
    const auto& [list, types] = call.positional[0];
    std::vector<CallArgument> arguments;
    arguments.reserve(list->children.size());
    for (size_t index = 0; index < list->children.size(); ++index)
      arguments.push_back({&list->children[index], types->parts[index]});
    if (std::ranges::count(list->children, Form::Spread, &Node::form) == 0)
      noteList(kernel, list->span, arguments, true);
  } else if (!isMethod && (name.ends_with("enqueuendrangekernel") || name.ends_with("enqueuetask") ||
                           name == "enqueuekernel" || call.name == "Execute")) {
    forEachKernel(kernel, [&](KernelRecord& record, bool isSure) {
      if (isSure) record.mention.launches.push_back(call.nameSpan());
    });
  } else if (isMethod && call.isOneOf("unwrap expect")) {
    return kernel;
  } else if (!contains(name, "release") && !contains(name, "info") && name != "dispose") {
    return nullptr;
  }
  return values_.unknown();
}

}  // namespace oclsp::host
