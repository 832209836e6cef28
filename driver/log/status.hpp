// What a status means, for when no log says more.
#pragma once

#include <string>
#include <string_view>

#include "driver/build.hpp"
#include "driver/log/status_table.hpp"

namespace oclsp {

/// Null for a number that is no status.
const StatusEntry* statusNumbered(int number);

/// Such as "CL_BUILD_PROGRAM_FAILURE", or "status -9999" for one that no specification has.
std::string statusName(int status);
/// Such as "CL_BUILD_PROGRAM_FAILURE (-11)".
std::string statusLabel(int status);
/// A clause in plain words, such as "the compiler rejected the program".
std::string_view statusMeaning(int status);
/// That clause, and then what is usually behind the status in a host.
std::string statusExplanation(int status);

/// Whether the step failed because of an option or a -cl-std, whatever the source holds.
bool refusesOptions(const StepResult& step);

/// The part of a log that is worth showing: valid UTF-8 without colours, control characters or blank
/// lines, and cut to a length that fits a message. Empty if nothing is readable.
std::string readableLog(std::string_view log);

}  // namespace oclsp
