// The programs and kernels that a host makes, through OpenCL's own calls or through a binding's.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "lsp/host/helper/call.hpp"

namespace oclsp::host {

struct ProgramRecord {
  Span call;
  /// Joined, they are its text. Empty for a binary.
  std::vector<const Value*> sources;
  /// The call is OpenCL's beyond doubt, so its text is a program even if it has no kernel.
  bool isSure = true;
  std::vector<const Value*> options;
  bool isBuilt = false;
  /// The list of its sources may have changed.
  bool isDoubtful = false;
  bool isLibrary = false;
  /// The records of the programs that it can include, by name.
  std::map<std::string, size_t> headers;
};

struct KernelRecord {
  KernelMention mention;
  /// What it was made from.
  const Value* program = nullptr;
  /// Its arguments may also be set where they cannot be seen.
  bool hasEscaped = false;
  /// Code under a condition has used it, as one of several kernels that a variable may hold.
  bool wasSingledOut = false;
  /// For a builder, how many arguments it has been given.
  std::optional<size_t> argumentsAdded;
};

class OpenClModel {
 public:
  explicit OpenClModel(Values& values) : values_(values) {}

  /// These two give null for what has nothing to do with OpenCL.
  const Value* call(const Call& call);
  const Value* member(const Node& node, const Value* object);
  /// The file that the call is given, by its name or as something that was read from it. May be null.
  const Value* fileGivenTo(const Call& call);
  /// The value has gone where it cannot be followed.
  void escape(const Value* value);

  const std::deque<ProgramRecord>& programs() const { return programs_; }
  const std::deque<KernelRecord>& kernels() const { return kernels_; }

  /// How many conditions the code is under that is being evaluated.
  size_t conditions = 0;
  /// It is in a function that may be called with other arguments too.
  bool isOneCallOfMany = false;

 private:
  // In opencl_programs.cpp.
  const Value* newProgram(ProgramRecord record);
  const Value* makeProgram(const Call& call);
  const Value* useProgram(const Call& call);
  void noteBuild(ProgramRecord& program, const Call& call, size_t firstArgument);
  void addSource(ProgramRecord& program, const Value* source);

  // In opencl_kernels.cpp.
  const Value* newKernel(const Value* program, std::optional<Span> name);
  std::optional<Span> nameIn(const Value* string);
  const Value* makeKernel(const Call& call);
  const Value* useKernel(const Call& call);
  const Value* buildKernel(const Call& call, KernelRecord& kernel);
  /// Calls `note` for each kernel that the value may be, and says whether the code is sure to get that one.
  void forEachKernel(const Value* value, const std::function<void(KernelRecord&, bool isSure)>& note);
  void noteArgument(const Value* kernel, const Call& call, size_t indexAt);
  void noteList(const Value* kernel, Span at, const std::vector<CallArgument>& arguments, bool hasTypes);

  Values& values_;
  std::deque<ProgramRecord> programs_;
  std::deque<KernelRecord> kernels_;
};

/// Whether any alternative of the value is of this kind. The value may be null.
bool mayBe(const Value* value, ValueKind kind);

/// For `ElementwiseKernel` and `ReductionKernel`, the program that PyOpenCL makes of the snippets.
std::optional<ProgramRecord> programOfSnippets(Values& values, const Call& call);

}  // namespace oclsp::host
