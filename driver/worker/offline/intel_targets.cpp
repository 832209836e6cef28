#include "driver/worker/offline/intel_targets.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "base/strings.hpp"
#include "driver/worker/offline/ocloc.hpp"

namespace oclsp {
namespace {

/// The first whose name begins the target's counts.
constexpr auto intelProductNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"bdw", "HD Graphics 5500, Iris 6100 (Broadwell)"},
    {"skl", "HD Graphics 520, 530, Iris 540 (Skylake)"},
    {"kbl", "HD Graphics 620, 630, UHD Graphics 620 (Kaby Lake)"},
    {"cfl", "UHD Graphics 630 (Coffee Lake)"},
    {"apl", "HD Graphics 500, 505 (Apollo Lake)"},
    {"bxt", "HD Graphics 500, 505 (Broxton)"},
    {"glk", "UHD Graphics 600, 605 (Gemini Lake)"},
    {"whl", "UHD Graphics 620 (Whiskey Lake)"},
    {"aml", "UHD Graphics 615, 617 (Amber Lake)"},
    {"cml", "UHD Graphics 630 (Comet Lake)"},
    {"icl", "Iris Plus Graphics G4, G7 (Ice Lake)"},
    {"lkf", "UHD Graphics (Lakefield)"},
    {"ehl", "UHD Graphics (Elkhart Lake)"},
    {"jsl", "UHD Graphics (Jasper Lake)"},
    {"tgl", "Iris Xe Graphics (Tiger Lake)"},
    {"rkl", "UHD Graphics 730, 750 (Rocket Lake)"},
    {"adl-s", "UHD Graphics 730, 770 (Alder Lake-S)"},
    {"adl-p", "Iris Xe Graphics (Alder Lake-P)"},
    {"adl-n", "UHD Graphics of N100, N200 (Alder Lake-N)"},
    {"rpl-s", "UHD Graphics 730, 770 (Raptor Lake-S)"},
    {"rpl-p", "Iris Xe Graphics (Raptor Lake-P)"},
    {"dg1", "Iris Xe MAX"},
    {"acm-g10", "Arc A580, A750, A770"},
    {"dg2-g10", "Arc A580, A750, A770"},
    {"acm-g11", "Arc A310, A380, Pro A40, Pro A50"},
    {"dg2-g11", "Arc A310, A380, Pro A40, Pro A50"},
    {"acm-g12", "Arc A530M, A570M, Pro A60"},
    {"dg2-g12", "Arc A530M, A570M, Pro A60"},
    {"dg2", "Arc A750, A770 and the rest of the A-series (Alchemist)"},
    {"ats-m150", "Data Center GPU Flex 170"},
    {"ats-m75", "Data Center GPU Flex 140"},
    {"pvc-sdv", "Ponte Vecchio, early samples"},
    {"pvc", "Data Center GPU Max 1100, 1550 (Ponte Vecchio)"},
    {"mtl", "Arc Graphics of Core Ultra 100 (Meteor Lake)"},
    {"arl", "Arc 130T, 140T, graphics of Core Ultra 200 (Arrow Lake)"},
    {"bmg", "Arc B570, B580, Pro B50, Pro B60 (Battlemage)"},
    {"lnl", "Arc 130V, 140V (Lunar Lake)"},
    {"ptl", "Graphics of Core Ultra 300 (Panther Lake)"},
});

std::string_view intelProducts(std::string_view target) {
  for (const auto& [start, products] : intelProductNames) {
    if (target.starts_with(start)) return products;
  }
  return {};
}

/// From an id such as "12.55.8". The limits are the highest that any product of the architecture has.
IntelArchitecture architectureOf(std::string_view id) {
  constexpr uint64_t kibibyte = 1024;
  const size_t major = takeNumber(id).value_or(0);
  takePrefix(id, ".");
  const size_t minor = takeNumber(id).value_or(0);
  if (major == 8 || major == 9 || major == 11)
    return {64 * kibibyte, 256, static_cast<uint32_t>(major << 16U)};
  if (major == 12 && minor < 50) return {64 * kibibyte, 512, 0x1000000};
  if (major == 12 && minor == 50) return {64 * kibibyte, 1024, 0x1000001};
  if (major == 12 && (minor == 60 || minor == 61)) return {128 * kibibyte, 1024, 0x1000004};
  if (major == 12) return {64 * kibibyte, 1024, 0x1000002};
  if (major == 20) return {128 * kibibyte, 1024, 0x2000000};
  if (major == 30) return {128 * kibibyte, 1024, 0x3000000};
  return {};
}

std::vector<std::string> intelAcronyms() {
  constexpr std::string_view opening = "All supported acronyms:";
  const std::string help = ocloc::run({"ids", "--help"}).log;
  const size_t found = help.find(opening);
  if (found == npos) return {};
  const std::string_view list = std::string_view(help).substr(found + opening.size());
  std::vector<std::string> acronyms;
  for (const std::string_view entry : split(list.substr(0, list.find('.')), ',')) {
    // These stand for whole families.
    const std::string_view acronym = trim(entry);
    if (!acronym.starts_with("gen") && !acronym.starts_with("xe")) acronyms.emplace_back(acronym);
  }
  return acronyms;
}

/// One for each chip and stepping that the acronym stands for.
std::vector<std::string> idsOf(const std::string& acronym) {
  const std::string answer = ocloc::run({"ids", acronym}).log;
  std::vector<std::string> ids;
  for (const std::string_view line : split(answer, '\n')) {
    if (isDigit(line.front())) ids.emplace_back(trim(line));
  }
  return ids;
}

/// The latest stepping of the first chip. For several ids, ocloc would build an archive of binaries.
std::string singleIdAmong(const std::vector<std::string>& ids) {
  const std::string chip = ids.front().substr(0, ids.front().rfind('.') + 1);
  return *std::find_if(ids.rbegin(), ids.rend(),
                       [&chip](const std::string& id) { return id.starts_with(chip); });
}

}  // namespace

std::vector<IntelTarget> intelTargets() {
  std::vector<IntelTarget> targets;
  for (const std::string& name : intelAcronyms()) {
    const std::vector<std::string> ids = idsOf(name);
    if (ids.empty()) continue;
    targets.push_back({name, ids.size() == 1 ? name : singleIdAmong(ids), intelProducts(name),
                       architectureOf(ids.front())});
  }
  // ocloc 22.43 takes the name by which most people know the Arc A-series, but does not list it.
  const auto alchemist = std::ranges::find(targets, "acm-g10", &IntelTarget::name);
  if (alchemist != targets.end() && std::ranges::count(targets, "dg2", &IntelTarget::name) == 0)
    targets.insert(alchemist, {"dg2", "dg2", intelProducts("dg2"), alchemist->architecture});
  return targets;
}

}  // namespace oclsp
