#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "driver/device/device.hpp"

namespace oclsp {

/// A few short statements about one device, in Markdown.
class DeviceCard {
 public:
  explicit DeviceCard(const Device& device) : device_(device) {}

  void add(std::string statement);
  /// One statement from clauses in which `{CL_DEVICE_...}` stands for that property. A clause is left out
  /// if the device lacks the property or gives zero for it, and the statement if no clause remains.
  void add(std::string_view title, std::initializer_list<std::string_view> clauses);

  bool empty() const { return statements_.empty(); }
  /// The statements under the device's name and `qualifier`, which may be empty.
  std::string markdown(std::string_view qualifier = {}) const;

 private:
  const Device& device_;
  std::vector<std::string> statements_;
};

}  // namespace oclsp
