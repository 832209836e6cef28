// The places are those in which the Khronos loader looks.
#include "base/os/driver_registry.hpp"

#include <array>

#include "base/os/shared_library.hpp"
#include "base/os/windows/win32.hpp"

// These need windows.h first.
#include <cfgmgr32.h>
#include <setupapi.h>

namespace oclsp {
namespace {

constexpr GUID displayAdapters{0x4D36E968, 0xE325, 0x11CE, {0xBF, 0xC1, 0x08, 0x00, 0x2B, 0xE1, 0x03, 0x18}};
/// A graphics driver may install its OpenCL part as such a device, below the adapter.
constexpr GUID softwareComponents{
    0x5C4C3332, 0x344D, 0x483C, {0x87, 0x39, 0x25, 0x9E, 0x93, 0x4C, 0x9C, 0xC8}};

/// The first string of a value, or nothing.
std::string stringIn(HKEY key, const wchar_t* name) {
  return textFrom([key, name](wchar_t* text, DWORD size) {
    DWORD bytes = size * sizeof(wchar_t);
    const LSTATUS status =
        RegGetValueW(key, nullptr, name, RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, text, &bytes);
    return status == ERROR_SUCCESS ? static_cast<DWORD>(lstrlenW(text)) : 0;
  });
}

/// Until then its library may not match the part that runs in the kernel.
bool awaitsRestart(DEVINST device) {
  ULONG status = 0;
  ULONG problem = 0;
  CM_Get_DevNode_Status(&status, &problem, device, 0);
  return (status & DN_NEED_RESTART) != 0 ||
         ((status & DN_HAS_PROBLEM) != 0 && problem == CM_PROB_NEED_RESTART);
}

void addDevices(const GUID& kind, std::vector<RegistryDriver>& drivers) {
  HDEVINFO devices = SetupDiGetClassDevsW(&kind, nullptr, nullptr, DIGCF_PRESENT);
  if (devices == INVALID_HANDLE_VALUE) return;
  SP_DEVINFO_DATA device{.cbSize = sizeof device};
  for (DWORD index = 0; SetupDiEnumDeviceInfo(devices, index, &device) != 0; ++index) {
    HKEY key = SetupDiOpenDevRegKey(devices, &device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_QUERY_VALUE);
    if (key == INVALID_HANDLE_VALUE) continue;
    const std::string library = stringIn(key, L"OpenCLDriverName");
    if (!library.empty() && !awaitsRestart(device.DevInst))
      drivers.push_back({"the registry key of " + stringIn(key, L"DriverDesc"), library});
    RegCloseKey(key);
  }
  SetupDiDestroyDeviceInfoList(devices);
}

/// Each value is named after a library, and is 0 unless that is turned off.
void addVendorsKey(std::vector<RegistryDriver>& drivers) {
  const std::string path = R"(SOFTWARE\Khronos\OpenCL\Vendors)";
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, toWide(path).c_str(), 0, KEY_READ, &key) != ERROR_SUCCESS) return;
  LSTATUS status = ERROR_SUCCESS;
  for (DWORD index = 0; status == ERROR_SUCCESS || status == ERROR_MORE_DATA; ++index) {
    DWORD type = REG_NONE;
    DWORD turnedOff = 0;
    const std::string library = textFrom([&](wchar_t* name, DWORD size) {
      DWORD bytes = sizeof turnedOff;
      DWORD length = size / 2;
      status = RegEnumValueW(key, index, name, &length, nullptr, &type, reinterpret_cast<BYTE*>(&turnedOff),
                             &bytes);
      return status == ERROR_SUCCESS ? length : 0;
    });
    if (!library.empty() && type == REG_DWORD && turnedOff == 0)
      drivers.push_back({"HKLM\\" + path, library});
  }
  RegCloseKey(key);
}

/// Microsoft's OpenCL on Direct3D 12 comes from its store, and is in no key.
void addCompatibilityPack(std::vector<RegistryDriver>& drivers) {
  // mingw-w64 10 does not declare these.
  LONG(WINAPI * packagesOf)(PCWSTR, UINT32*, PWSTR*, UINT32*, WCHAR*) = nullptr;
  LONG(WINAPI * folderOf)(PCWSTR, UINT32*, PWSTR) = nullptr;
  if (!importFunction(packagesOf, "GetPackagesByPackageFamily", "kernel32.dll") ||
      !importFunction(folderOf, "GetPackagePathByFullName", "kernel32.dll"))
    return;
  std::array<PWSTR, 16> names{};
  std::array<WCHAR, 4096> letters{};
  auto count = static_cast<UINT32>(names.size());
  auto length = static_cast<UINT32>(letters.size());
  const LONG status =
      packagesOf(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, names.data(), &length, letters.data());
  if (status != ERROR_SUCCESS || count == 0) return;
  const std::string folder = textFrom([&](wchar_t* text, UINT32 size) {
    return folderOf(names[0], &size, text) == ERROR_SUCCESS ? static_cast<DWORD>(lstrlenW(text)) : 0;
  });
  if (!folder.empty())
    drivers.push_back({"Microsoft's OpenCL compatibility pack", folder + R"(\x64\OpenCLOn12.dll)"});
}

}  // namespace

std::vector<RegistryDriver> driversInRegistry() {
  std::vector<RegistryDriver> drivers;
  addDevices(displayAdapters, drivers);
  addDevices(softwareComponents, drivers);
  addVendorsKey(drivers);
  addCompatibilityPack(drivers);
  return drivers;
}

}  // namespace oclsp
