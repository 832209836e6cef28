// One call of the host's, and the mistakes that any call can have: bad handles, lists and callbacks.
#pragma once

#include <functional>
#include <string_view>
#include <type_traits>
#include <vector>

#include "driver/record/faults.hpp"

namespace oclsp::layer {

class Call {
 public:
  /// `makes` is the kind of object that the host is to get from it.
  Call(std::string_view name, ObjectKind makes) : name_(name), makes_(makes) {}

  /// Is given each argument in turn. OpenCL puts a count before its list, and a callback before its data.
  template <typename T>
  void take(T argument) {
    using Pointee = std::remove_pointer_t<T>;
    if constexpr (kindOf<T> != ObjectKind::None) {
      handles_.push_back(handleOf(argument));
    } else if constexpr (std::is_same_v<T, cl_uint>) {
      lastCount_ = argument;
    } else if constexpr (std::is_same_v<T, cl_event*>) {
      event_ = argument;
    } else if constexpr (std::is_const_v<Pointee> &&
                         kindOf<std::remove_const_t<Pointee>> != ObjectKind::None) {
      takeList(kindOf<std::remove_const_t<Pointee>>, argument != nullptr);
      for (cl_uint i = 0; argument != nullptr && i < lastCount_; ++i) {
        handles_.push_back(handleOf(argument[i]));
        // What lies behind a bad handle may be past the end of the list.
        if (!objects::isAlive(argument[i])) break;
      }
    } else if constexpr (std::is_function_v<Pointee>) {
      lacksCallback_ = argument == nullptr && name_ != "clEnqueueSVMFree";
    } else if constexpr (std::is_same_v<T, void*>) {
      if (lacksCallback_ && argument != nullptr) takeDataWithoutCallback();
    }
  }

  /// Comes before the driver gets the call. `suspicion` is what the call's own rules find wrong with it.
  void begin(Cause suspicion);
  /// `made` is the object that it has returned, if any.
  void succeeded(void* made);
  /// `explain` is called only if every handle can be asked about.
  void failed(cl_int status, const std::function<Cause()>& explain);

 private:
  void takeList(ObjectKind kind, bool hasList);
  void takeDataWithoutCallback();
  bool isQuery() const { return name_.starts_with("clGet") && name_.ends_with("Info"); }
  Cause blameHandle(size_t index) const;
  Cause causeInHandles(cl_int status) const;
  Cause causeInContexts() const;
  Cause causeOf(cl_int status, const std::function<Cause()>& explain) const;

  std::string_view name_;
  ObjectKind makes_;
  std::vector<Handle> handles_;
  /// Of each of those, before the call.
  std::vector<Liveness> liveness_;
  cl_event* event_ = nullptr;
  /// What is wrong with a list or a callback.
  std::string mistake_;
  FaultId suspect_ = 0;
  cl_uint lastCount_ = 0;
  bool lacksCallback_ = false;
};

}  // namespace oclsp::layer
