#include "lsp/cli/report/device_tables.hpp"

#include <utility>
#include <vector>

#include "base/strings.hpp"
#include "lsp/cli/report/columns.hpp"

namespace oclsp {

std::string deviceTable(std::span<const DevicePtr> devices) {
  std::vector<TableRow> rows{{"DEVICE", "PLATFORM", "TYPE", "OPENCL C", "UNITS", "MEMORY", "SELECTOR"}};
  for (const DevicePtr& device : devices) {
    rows.push_back({device->name, device->platform, device->type(),
                    versionName(device->languageVersions().back()),
                    device->text("CL_DEVICE_MAX_COMPUTE_UNITS"), device->text("CL_DEVICE_GLOBAL_MEM_SIZE"),
                    device->selector});
  }
  return alignColumns(std::move(rows));
}

std::string targetTable(std::span<const DevicePtr> targets) {
  std::vector<TableRow> rows{{"SELECTOR", "COMPILER", "PRODUCTS"}};
  for (const DevicePtr& target : targets)
    rows.push_back({target->selector, target->text("CL_DRIVER_VERSION"), target->text(productsProperty)});
  return alignColumns(std::move(rows));
}

std::string deviceDetails(std::span<const DevicePtr> devices) {
  std::vector<std::string> paragraphs;
  for (const DevicePtr& device : devices) {
    std::vector<TableRow> rows{{"  selector", device->selector}};
    for (const Property& property : device->properties)
      rows.push_back({"  " + property.name, property.display});
    paragraphs.push_back(printable(device->label()) + "\n" + alignColumns(std::move(rows)));
  }
  return join(paragraphs, "\n");
}

}  // namespace oclsp
