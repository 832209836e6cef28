#include "lsp/ide/devices/device_table.hpp"

#include <algorithm>
#include <string_view>
#include <utility>
#include <vector>

#include "base/strings.hpp"

namespace oclsp {
namespace {

using Row = std::vector<std::string>;

size_t widthOf(std::string_view cell) {
  return cell.size() - static_cast<size_t>(std::ranges::count_if(cell, isContinuationByte));
}

std::string aligned(std::vector<Row> rows) {
  std::vector<size_t> widths;
  for (Row& row : rows) {
    widths.resize(row.size());
    for (size_t column = 0; column < row.size(); ++column) {
      row[column] = replaceAll(printable(row[column]), "\n", " ");
      widths[column] = std::max(widths[column], widthOf(row[column]));
    }
  }
  std::string out;
  for (const Row& row : rows) {
    for (size_t column = 0; column + 1 < row.size(); ++column) {
      out += row[column] + std::string(widths[column] - widthOf(row[column]) + 2, ' ');
    }
    out += row.back() + "\n";
  }
  return out;
}

}  // namespace

std::string deviceTable(std::span<const DevicePtr> devices) {
  std::vector<Row> rows{{"DEVICE", "PLATFORM", "TYPE", "OPENCL C", "UNITS", "MEMORY", "SELECTOR"}};
  for (const DevicePtr& device : devices) {
    rows.push_back({device->name, device->platform, device->type(),
                    versionName(device->languageVersions().back()),
                    device->text("CL_DEVICE_MAX_COMPUTE_UNITS"), device->text("CL_DEVICE_GLOBAL_MEM_SIZE"),
                    device->selector});
  }
  return aligned(std::move(rows));
}

std::string targetTable(std::span<const DevicePtr> targets) {
  std::vector<Row> rows{{"SELECTOR", "COMPILER", "PRODUCTS"}};
  for (const DevicePtr& target : targets)
    rows.push_back({target->selector, target->text("CL_DRIVER_VERSION"), target->text(productsProperty)});
  return aligned(std::move(rows));
}

std::string deviceDetails(std::span<const DevicePtr> devices) {
  std::vector<std::string> paragraphs;
  for (const DevicePtr& device : devices) {
    std::vector<Row> rows{{"  selector", device->selector}};
    for (const Property& property : device->properties)
      rows.push_back({"  " + property.name, property.display});
    paragraphs.push_back(printable(device->label()) + "\n" + aligned(std::move(rows)));
  }
  return join(paragraphs, "\n");
}

std::string shortLabel(const Device& device) {
  if (device.isOffline())
    return device.name + " (offline)" + (device.address.remote.empty() ? "" : " on " + device.address.remote);
  std::string name = device.name.substr(0, std::min(device.name.find(" @ "), device.name.find(" (LLVM ")));
  // PoCL puts its own driver and the processor's family first, joined by dashes.
  if (device.isCpu() && shortPlatformName(device.platform) == "PoCL")
    name.erase(0, name.rfind('-', name.find(' ')) + 1);
  for (const std::string_view noise : {"(R)", "(TM)", "(tm)", " Processor", " CPU"})
    name = replaceAll(name, noise, "");
  return Device{.address = device.address, .name = std::string(trim(name)), .platform = device.platform}
      .label();
}

}  // namespace oclsp
