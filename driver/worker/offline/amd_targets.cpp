#include "driver/worker/offline/amd_targets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.hpp"

namespace oclsp {
namespace {

constexpr auto amdProductNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"gfx600", "Radeon HD 7950, HD 7970, R9 280 (Tahiti)"},
    {"gfx601", "Radeon HD 7700, HD 7800, R9 270 (Pitcairn, Cape Verde)"},
    {"gfx602", "Radeon R5 240, R7 250 (Oland, Hainan)"},
    {"gfx700", "A-series APUs (Kaveri)"},
    {"gfx701", "FirePro W8100, W9100, S9150 (Hawaii)"},
    {"gfx702", "Radeon R9 290, R9 390 (Hawaii)"},
    {"gfx703", "E-series and A-series APUs (Kabini, Mullins)"},
    {"gfx704", "Radeon HD 7790, R7 260 (Bonaire)"},
    {"gfx705", "A-series APUs (Godavari)"},
    {"gfx801", "A-series and FX APUs (Carrizo)"},
    {"gfx802", "Radeon R9 285, R9 380 (Tonga, Iceland)"},
    {"gfx803", "Radeon RX 400, RX 500, R9 Fury (Polaris, Fiji)"},
    {"gfx805", "FirePro S7150, W7100 (Tonga Pro)"},
    {"gfx810", "A-series APUs (Stoney Ridge)"},
    {"gfx900", "Radeon RX Vega 56, Vega 64, Instinct MI25"},
    {"gfx902", "Ryzen 2000 and 3000 with Vega graphics (Raven Ridge)"},
    {"gfx904", "Radeon Pro Vega 16, Vega 20"},
    {"gfx906", "Radeon VII, Instinct MI50, MI60"},
    {"gfx908", "Instinct MI100"},
    {"gfx909", "Athlon and Ryzen 3 with Vega 3 graphics (Raven 2)"},
    {"gfx90a", "Instinct MI210, MI250, MI250X"},
    {"gfx90c", "Ryzen 4000 and 5000 with Radeon graphics (Renoir, Cezanne)"},
    {"gfx940", "Instinct MI300, early samples"},
    {"gfx941", "Instinct MI300, early samples"},
    {"gfx942", "Instinct MI300A, MI300X, MI325X"},
    {"gfx950", "Instinct MI350X, MI355X"},
    {"gfx1010", "Radeon RX 5600, RX 5700"},
    {"gfx1011", "Radeon Pro 5600M, Pro V520"},
    {"gfx1012", "Radeon RX 5300, RX 5500"},
    {"gfx1013", "BC-250 (Cyan Skillfish)"},
    {"gfx1030", "Radeon RX 6800, RX 6900, RX 6950, Pro W6800"},
    {"gfx1031", "Radeon RX 6700, RX 6750"},
    {"gfx1032", "Radeon RX 6600, RX 6650, Pro W6600"},
    {"gfx1033", "Steam Deck (Van Gogh)"},
    {"gfx1034", "Radeon RX 6400, RX 6500"},
    {"gfx1035", "Radeon 660M, 680M (Rembrandt)"},
    {"gfx1036", "Ryzen 7000 and 9000 desktop graphics (Raphael)"},
    {"gfx1100", "Radeon RX 7900, Pro W7800, Pro W7900"},
    {"gfx1101", "Radeon RX 7700, RX 7800, Pro W7700"},
    {"gfx1102", "Radeon RX 7600, Pro W7500, Pro W7600"},
    {"gfx1103", "Radeon 740M, 760M, 780M (Phoenix)"},
    {"gfx1150", "Radeon 880M, 890M (Strix Point)"},
    {"gfx1151", "Radeon 8050S, 8060S (Strix Halo)"},
    {"gfx1152", "Radeon 840M, 860M (Krackan Point)"},
    {"gfx1200", "Radeon RX 9060"},
    {"gfx1201", "Radeon RX 9070, AI Pro R9700"},
    {"gfx9-generic", "any Vega"},
    {"gfx9-4-generic", "any Instinct MI300 or MI350"},
    {"gfx10-1-generic", "any RDNA 1"},
    {"gfx10-3-generic", "any RDNA 2"},
    {"gfx11-generic", "any RDNA 3"},
    {"gfx12-generic", "any RDNA 4"},
});

/// One SIMD. From RDNA on, the registers are counted for waves of 32.
struct AmdSimd {
  uint64_t waves;
  uint64_t vectorRegisters;
  /// Registers are handed out in multiples of this.
  uint64_t granule;
};

bool isRdna(std::string_view target) {
  return target.starts_with("gfx1");
}

bool isMi300OrLater(std::string_view target) {
  return target.starts_with("gfx94") || target.starts_with("gfx95") || target.starts_with("gfx9-4");
}

AmdSimd simdOf(std::string_view target) {
  if (target == "gfx90a" || isMi300OrLater(target)) return {8, 512, 8};
  if (!isRdna(target)) return {10, 256, 4};
  if (target.starts_with("gfx101") || target.starts_with("gfx10-1")) return {20, 1024, 8};
  if (isAmong(target, "gfx1100 gfx1101 gfx1151") || target.starts_with("gfx12")) return {16, 1536, 24};
  return {16, 1024, 16};
}

/// Before RDNA, the waves of a SIMD share its scalar registers too.
uint64_t wavesByScalarRegisters(std::string_view target, uint64_t used) {
  const bool hasFew = target.starts_with("gfx6") || target.starts_with("gfx7");
  return isRdna(target) ? UINT64_MAX : (hasFew ? 512 : 800) / std::max<uint64_t>(used, 1);
}

}  // namespace

std::string_view amdProducts(std::string_view target) {
  for (const auto& [name, products] : amdProductNames) {
    if (name == target) return products;
  }
  return {};
}

bool amdHasImages(std::string_view target) {
  return !isMi300OrLater(target);
}

Occupancy amdOccupancy(std::string_view target, const KernelFacts& kernel, uint64_t waves) {
  const AmdSimd simd = simdOf(target);
  const uint64_t share = isRdna(target) && kernel.simdWidth == 64U ? 2 : 1;
  const uint64_t granule = simd.granule / share;
  const uint64_t granules = std::max<uint64_t>((kernel.registers.value_or(0) + granule - 1) / granule, 1);

  Occupancy occupancy{waves, std::max(simd.waves, waves), "waves per SIMD"};
  if (waves == occupancy.most) return occupancy;
  if (simd.vectorRegisters / simd.granule / granules <= waves) {
    occupancy.limit = "registers";
  } else if (wavesByScalarRegisters(target, kernel.scalarRegisters.value_or(0)) <= waves) {
    occupancy.limit = "scalar registers";
  } else {
    occupancy.limit = kernel.localBytes > 0 ? "local memory" : "the work-group size";
  }
  return occupancy;
}

}  // namespace oclsp
