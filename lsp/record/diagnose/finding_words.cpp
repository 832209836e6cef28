#include "lsp/record/diagnose/finding_words.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/strings.hpp"
#include "driver/log/line_syntax.hpp"
#include "lsp/check/limits/argument_sizes.hpp"

namespace oclsp {
namespace {

/// The text between two marks, or nothing.
std::string_view textBetween(std::string_view text, std::string_view before, std::string_view after) {
  const size_t at = text.find(before);
  if (at == npos) return {};
  text.remove_prefix(at + before.size());
  return text.substr(0, text.find(after));
}

uint64_t numberIn(std::string_view digits, int base = 10) {
  uint64_t number = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), number, base);
  return number;
}

class FindingWriter {
 public:
  FindingWriter(const OclgrindFinding& finding, const FindingSite& site)
      : finding_(finding), site_(site), headline_(finding.headline) {
    result_.diagnostic.kind = DiagnosticKind::Run;
    if (!site.launches.empty()) result_.launch = site.launches.front();
    for (const char* space : {"global", "local", "constant", "private"}) {
      if (contains(headline_, fmt::format("{} memory", space))) space_ = space;
    }
  }

  WordedFinding run() && {
    switch (kindOfFinding(finding_)) {
      case FindingKind::OutOfBounds:
        outOfBounds();
        break;
      case FindingKind::ArrayIndex:
        say("out-of-bounds", fmt::format("{} uses the index {} in {}, which has {} elements", who(0),
                                         textBetween(headline_, "Index (", ")"), what(0, "an array"),
                                         textBetween(headline_, "size (", ")")));
        break;
      case FindingKind::Race:
        race();
        break;
      case FindingKind::Divergence:
        divergence();
        break;
      case FindingKind::Uninitialised:
        uninitialised();
        break;
      case FindingKind::Misuse:
        misuse();
        break;
      case FindingKind::GaveUp:
        gaveUp();
        break;
    }
    return std::move(result_);
  }

 private:
  void say(const char* code, const std::string& clause, size_t step = 0) {
    Diagnostic& diagnostic = result_.diagnostic;
    diagnostic.code = code;
    diagnostic.message = printable(fmt::format("in the kernel '{}', {}", finding_.kernel, clause));
    diagnostic.location = site_.steps[step].location.value_or(Location());
    diagnostic.placed = site_.steps[step].location.has_value();
    if (const LogPosition& at = finding_.steps[step].position; !diagnostic.placed && at.line > 0)
      note(fmt::format("at line {} of the program's source{}", at.line,
                       at.echo.empty() ? "" : ": " + at.echo));
  }

  void note(const std::string& message, std::optional<Location> at = std::nullopt) {
    result_.diagnostic.notes.push_back({std::move(at), printable(message)});
  }

  /// "5,0,0" becomes "5" in a launch of one dimension, and "(5, 0)" in one of two.
  std::string shortId(std::string_view id) const {
    const std::string size = result_.launch != nullptr ? result_.launch->call.globalSize : "";
    const auto dimensions = static_cast<size_t>(std::ranges::count(size, 'x')) + 1;
    const std::vector<std::string_view> given = split(id, ',');
    std::vector<std::string> parts(given.begin(), given.end());
    while (parts.size() > dimensions && parts.back() == "0") parts.pop_back();
    return parts.size() == 1 ? parts.front() : "(" + join(parts, ", ") + ")";
  }

  std::string who(size_t step) const {
    const std::string& entity = finding_.steps[step].entity;
    if (contains(entity, "Global(")) return "work-item " + shortId(textBetween(entity, "Global(", ")"));
    return contains(entity, "Group(") ? "work-group " + shortId(textBetween(entity, "Group(", ")"))
                                      : "a work-item";
  }

  std::string what(size_t step, const std::string& otherwise) const {
    return site_.steps[step].array.empty() ? otherwise : "'" + site_.steps[step].array + "'";
  }

  /// The argument that the access names, in a launch where that has fewer bytes than `end`.
  const GivenArgument* overrunArgument(uint64_t end) {
    for (const HostLaunch* launch : site_.launches) {
      for (const GivenArgument& argument : launch->call.arguments) {
        const uint64_t bytes = space_ == "local" ? argument.size : argument.bufferBytes;
        if (!site_.steps[0].isInKernel || argument.name != site_.steps[0].array || bytes == 0 ||
            bytes >= end || !argument.type.starts_with(space_))
          continue;
        result_.launch = launch;
        return &argument;
      }
    }
    return nullptr;
  }

  void outOfBounds() {
    // An address is the number of a buffer, and then an offset of this many bits.
    const uint64_t range = uint64_t{1} << (space_ == "private" ? 32U : 48U);
    const uint64_t address = numberIn(textBetween(headline_, "0x", " "), 16);
    const uint64_t offset = address % range;
    const uint64_t size = numberIn(textBetween(headline_, "size ", " "));
    const std::string access = fmt::format(
        "{} {} {}", who(0), contains(headline_, "read") ? "reads" : "writes", counted(size, "byte"));
    const std::string array = what(0, fmt::format("a buffer in {} memory", space_));
    if (offset >= range / 2) {
      say("out-of-bounds", fmt::format("{} out of bounds, {} before the start of {}", access,
                                       counted(range - offset, "byte"), array));
    } else if (address < range) {
      say("out-of-bounds", fmt::format("{} through a NULL pointer", access));
    } else {
      const GivenArgument* argument = overrunArgument(offset + size);
      say("out-of-bounds",
          fmt::format("{} out of bounds, at byte {} of {}{}", access, offset, array,
                      argument == nullptr
                          ? ""
                          : ", which has " +
                                counted(space_ == "local" ? argument->size : argument->bufferBytes, "byte")));
      noteVectorsOfThree(argument, offset + size);
    }
  }

  /// Without the `overrun` argument, any is taken whose buffer would hold the access if it were padded.
  void noteVectorsOfThree(const GivenArgument* overrun, uint64_t end) {
    if (result_.launch == nullptr) return;
    for (const GivenArgument& argument : result_.launch->call.arguments) {
      const std::string type(textBetween(argument.type, " ", "*"));
      const std::optional<NumericType> numeric = numericTypeNamed(type);
      if (!numeric || numeric->width != 3 || (overrun != nullptr && overrun != &argument)) continue;
      const uint64_t packed = 3 * numeric->elementBytes;
      const uint64_t count = argument.bufferBytes / packed;
      if (argument.bufferBytes % packed != 0 || end <= argument.bufferBytes || end > count * numeric->bytes())
        continue;
      note(
          fmt::format("a {} takes {} bytes, but '{}' has room for {} only if each takes {}. Pad each to four "
                      "numbers in the host, or use vload3 and vstore3 on a {} pointer",
                      type, numeric->bytes(), argument.name, count, packed, numeric->element));
      return;
    }
  }

  void race() {
    if (finding_.steps.size() < 2) return say("data-race", "two work-items race for one place in memory");
    const auto writes = [&](size_t step) {
      const std::string& instruction = finding_.steps[step].instruction;
      return headline_.starts_with("Write") || instruction.starts_with("store") ||
             instruction.starts_with("call") || contains(instruction, "atom");
    };
    const size_t first = writes(0) || !writes(1) ? 0 : 1;
    const size_t other = 1 - first;
    const auto groupOf = [&](size_t step) { return textBetween(finding_.steps[step].entity, "Group(", ")"); };
    const char* verb = headline_.starts_with("Write") ? "writes" : "reads";
    const std::string cure =
        groupOf(0) != groupOf(1)
            ? "They are in different work-groups, which no barrier orders. Use an atomic, or another kernel"
            : fmt::format("No barrier with CLK_{}_MEM_FENCE lies between the two",
                          space_ == "local" ? "LOCAL" : "GLOBAL");
    say("data-race",
        fmt::format(
            "{} and {} have a data race on {}{} memory: the first writes a place that the second {}. {}",
            who(first), who(other), site_.steps[first].array.empty() ? "" : what(first, "") + " in ", space_,
            verb, cure),
        first);
    note(fmt::format("{} {} it here", who(other), verb), site_.steps[other].location);
  }

  void divergence() {
    const char* thing = contains(headline_, "barrier") ? "barrier" : "copy";
    const std::string group = "work-group " + shortId(textBetween(finding_.group, "(", ")"));
    if (finding_.steps.size() < 2) {
      return say("divergent-barrier",
                 fmt::format("only {} of the {} work-items of {} reach this {}. All must reach it, or none",
                             textBetween(finding_.detail, "Only ", " "),
                             textBetween(finding_.detail, "out of ", " "), group, thing));
    }
    const bool isSame = site_.steps[0].location && site_.steps[0].location == site_.steps[1].location;
    say("divergent-barrier",
        fmt::format("{} reaches this {} while others of {} {}", who(0), thing, group,
                    isSame ? "give it different arguments" : "wait at another. All must reach the same one"));
    if (!isSame) note("the others wait here", site_.steps[1].location);
  }

  void uninitialised() {
    say("uninitialized-value",
        contains(headline_, "written")
            ? fmt::format("{} writes an uninitialised value to {}", who(0), what(0, space_ + " memory"))
            : fmt::format("{} uses an uninitialised value {}", who(0),
                          headline_.starts_with("Control") ? "in a condition" : "as an index or an address"));
    note("it comes from a variable, local memory or a buffer that nothing has written");
    result_.diagnostic.severity = Severity::Warning;
  }

  void misuse() {
    const bool reads = contains(headline_, "read from");
    if (contains(headline_, "-only buffer")) {
      say("invalid-access",
          fmt::format("{} {} {}, which the host made with CL_MEM_{}_ONLY", who(0), reads ? "reads" : "writes",
                      what(0, "a buffer"), reads ? "WRITE" : "READ"));
    } else if (contains(headline_, "mapped")) {
      say("invalid-access", fmt::format("{} {} {} while the host has it mapped", who(0),
                                        reads ? "reads" : "writes", what(0, "a buffer")));
    } else if (contains(lowercase(headline_), "aligned")) {
      return say("invalid-access",
                 fmt::format("{} uses an address that is not aligned for its type", who(0)));
    } else {
      return say("invalid-access", fmt::format("Oclgrind says of {}: {}", who(0), headline_));
    }
    // Most devices do what was meant.
    result_.diagnostic.severity = Severity::Warning;
  }

  void gaveUp() {
    say(notCheckedCode,
        fmt::format(
            "Oclgrind gave up, so the rest was not checked and its results are wrong: {}{}", finding_.detail,
            contains(headline_, "Uninitialized") ? " Run it again with OCLGRIND_UNINITIALIZED=0" : ""));
    result_.diagnostic.kind = DiagnosticKind::NotChecked;
    result_.diagnostic.severity = Severity::Warning;
  }

  const OclgrindFinding& finding_;
  const FindingSite& site_;
  std::string_view headline_;
  std::string space_;
  WordedFinding result_;
};

}  // namespace

FindingKind kindOfFinding(const OclgrindFinding& finding) {
  const std::string_view headline = finding.headline;
  if (headline.starts_with("OCLGRIND FATAL")) return FindingKind::GaveUp;
  if (headline.starts_with("Invalid") && contains(headline, " of size ")) return FindingKind::OutOfBounds;
  if (headline.starts_with("Index (")) return FindingKind::ArrayIndex;
  if (contains(headline, "data race")) return FindingKind::Race;
  if (contains(headline, "divergence")) return FindingKind::Divergence;
  return contains(headline, "ninitialized") ? FindingKind::Uninitialised : FindingKind::Misuse;
}

WordedFinding wordFinding(const OclgrindFinding& finding, const FindingSite& site) {
  return FindingWriter(finding, site).run();
}

}  // namespace oclsp
