// The GPU compilers that run without their GPU. Each target of one is a `Device` named VENDOR@TARGET.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace oclsp {

enum class OfflineVendor { Amd, Intel };

inline constexpr std::array offlineVendors{OfflineVendor::Amd, OfflineVendor::Intel};

/// The property that names the products with a target's chip. OpenCL has no query for it.
inline constexpr std::string_view productsProperty = "PRODUCTS";

/// Why a compiler has no targets, if there is no sign of it.
inline constexpr std::string_view notInstalled = "it is not installed";

/// As a selector begins: "amd" or "intel".
std::string_view vendorName(OfflineVendor vendor);
/// Empty unless `pattern` begins with one of those names and "@".
std::optional<OfflineVendor> offlineVendorOf(std::string_view pattern);

/// "AMD's offline compiler (comgr)" or the like.
std::string_view offlineCompilerName(OfflineVendor vendor);
/// A sentence that says how to get it on this system.
std::string offlineCompilerAdvice(OfflineVendor vendor);

}  // namespace oclsp
