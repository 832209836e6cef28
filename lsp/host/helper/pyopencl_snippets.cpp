// Puts the snippets of PyOpenCL's ElementwiseKernel and ReductionKernel among the names that they may use.
#include <array>

#include "lsp/host/helper/opencl_model.hpp"

namespace oclsp::host {
namespace {

constexpr std::array<std::pair<std::string_view, std::string_view>, 12> typesOfNumpy{
    {{"int8", "char"},
     {"uint8", "uchar"},
     {"int16", "short"},
     {"uint16", "ushort"},
     {"int32", "int"},
     {"uint32", "uint"},
     {"int64", "long"},
     {"uint64", "ulong"},
     {"float32", "float"},
     {"float64", "double"},
     {"complex64", "cfloat_t"},
     {"complex128", "cdouble_t"}}};

class SnippetWriter {
 public:
  SnippetWriter(Values& values, const Call& call)
      : values_(values), call_(call), text_(values.module().text), anchor_(call.nameSpan().begin) {}

  const Value* elementwise() {
    begin(npos);
    write("#define PYOPENCL_ELWISE_CONTINUE continue\nkernel void elementwise_(");
    parameters(1, "");
    write(
        ", long n) {\n  int lid = get_local_id(0), gsize = get_global_size(0);\n"
        "  int work_group_start = get_local_size(0) * get_group_id(0);\n  long i;\n");
    snippet(npos, "loop_prep");
    write(";\n  for (i = work_group_start + lid; i < n; i += gsize) {\n");
    snippet(2, "operation");
    write("\n;}\n");
    snippet(npos, "after_loop");
    write("\n;}\n");
    return values_.text(text_, call_.node.span, used_);
  }

  const Value* reduction() {
    begin(8);
    write("typedef ");
    resultType();
    write(" out_type;\nkernel void reduction_(global out_type *out, ");
    parameters(5, "global out_type *in");
    write(", long n) {\n  out_type acc = ");
    snippet(2, "neutral");
    write(";\n  for (long i = get_global_id(0); i < n; i += get_global_size(0)) {\n    out_type mapped_ = (");
    if (!snippet(4, "map_expr")) write(call_.argument(5, "arguments") != nullptr ? "0" : "in[i]");
    write(");\n    { out_type a = acc, b = mapped_; acc = (");
    snippet(3, "reduce_expr");
    write("); }\n  }\n  out[get_group_id(0)] = acc;\n}\n");
    return values_.text(text_, call_.node.span, used_);
  }

 private:
  void write(std::string text) { text_.addGenerated(std::move(text), anchor_); }

  void begin(size_t preambleIndex) {
    const std::string_view call = values_.module().spelling(call_.node.span);
    if (contains(call, "cdouble") || contains(call, "complex128")) write("#define PYOPENCL_DEFINE_CDOUBLE\n");
    if (contains(call, "cdouble") || contains(call, "cfloat") || contains(call, "complex"))
      write("#include <pyopencl-complex.h>\n");
    snippet(preambleIndex, "preamble");
    write("\n");
  }

  std::optional<FlatText> textOf(size_t index, std::string_view keyword) {
    const Value* value = call_.argument(index, keyword);
    if (value == nullptr || value->is(ValueKind::Null)) return std::nullopt;
    const Span span =
        (call_.keywords.contains(keyword) ? call_.keywords.at(keyword) : call_.positional[index]).node->span;
    used_.push_back(value->isString()
                        ? values_.asText(value, value->is(ValueKind::Choice) ? span : value->span)
                        : values_.piece({PieceKind::Unknown, span, "", std::string(keyword)}));
    FlatText flat = values_.flatten(used_.back());
    if (!flat.pieces().empty()) anchor_ = flat.pieces().back().span.end;
    return flat;
  }

  bool snippet(size_t index, std::string_view keyword) {
    const std::optional<FlatText> flat = textOf(index, keyword);
    if (flat) text_.add(*flat);
    return flat.has_value();
  }

  /// PyOpenCL takes each pointer to be in global memory.
  void parameters(size_t index, const char* usual) {
    const std::optional<FlatText> flat = textOf(index, "arguments");
    if (!flat) return write(usual);
    const std::string_view text = flat->text();
    if (trim(text).empty()) return text_.add(*flat), write("int none_");
    TextEditor editor(*flat);
    for (const std::string_view parameter : split(text, ',')) {
      const auto at = static_cast<size_t>(parameter.data() - text.data());
      if (contains(parameter, "*") && !contains(parameter, "global"))
        editor.cut({at, at}).addGenerated("global ", flat->spanInFile({at, at + 1}).begin);
    }
    text_.add(std::move(editor).finish());
  }

  void resultType() {
    const auto named = call_.keywords.find("dtype_out");
    const Node* node = named != call_.keywords.end() ? named->second.node
                       : call_.positional.size() > 1 ? call_.positional[1].node
                                                     : &call_.node;
    for (const auto& [numpy, type] : typesOfNumpy) {
      if (node->name == numpy) return write(std::string(type));
    }
    text_.add({PieceKind::Assumed, node->span, "float", oneLine(values_.module().spelling(node->span))});
  }

  Values& values_;
  const Call& call_;
  FlatText text_;
  std::vector<const Value*> used_;
  /// Where generated text is placed in the file.
  size_t anchor_;
};

}  // namespace

std::optional<ProgramRecord> programOfSnippets(Values& values, const Call& call) {
  if (values.module().language != HostLanguage::Python || !call.isOneOf("ElementwiseKernel ReductionKernel"))
    return std::nullopt;
  // PyCUDA and CuPy have classes of these names, which take no context first.
  const Value* first = call.argument(0);
  const std::string_view file = values.module().text;
  const bool isElementwise = call.name == "ElementwiseKernel";
  const Value* code = isElementwise ? call.argument(2, "operation") : call.argument(3, "reduce_expr");
  if (first == nullptr || first->isString() || first->is(ValueKind::Type) || !contains(file, "pyopencl") ||
      contains(call.callee, "cuda") || code == nullptr || !code->isString() || call.hasSpread)
    return std::nullopt;
  SnippetWriter writer(values, call);
  ProgramRecord program{.call = call.node.span,
                        .sources = {isElementwise ? writer.elementwise() : writer.reduction()},
                        .isBuilt = true};
  if (const Value* options = call.argument(isElementwise ? 4 : 7, "options"))
    program.options.push_back(options);
  return program;
}

}  // namespace oclsp::host
