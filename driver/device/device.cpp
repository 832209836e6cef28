#include "driver/device/device.hpp"

#include <algorithm>

namespace oclsp {

const Property* Device::find(std::string_view property) const {
  const auto found = std::ranges::find(properties, property, &Property::name);
  return found == properties.end() ? nullptr : &*found;
}

}  // namespace oclsp
